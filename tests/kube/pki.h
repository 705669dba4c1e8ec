#pragma once

#include <QDate>

namespace tidewatch::testing {

/// A certificate and its EC key, in PEM.
struct KeyPair {
    QByteArray certificate;
    QByteArray key;
};

struct CertificateWish {
    QByteArray name;
    QByteArray group;
    QByteArray hosts; ///< "DNS:api.test,IP:127.0.0.1"
    QDate lastDay = QDate::currentDate().addDays(30);
};

KeyPair makeAuthority(const QByteArray& name);
KeyPair issueCertificate(const KeyPair& authority, const CertificateWish& wish);

} // namespace tidewatch::testing
