#include "tests/kube/pki.h"

#include <QRandomGenerator>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

namespace tidewatch::testing {
namespace {

template <typename T>
std::shared_ptr<T> owned(T* value, void (*release)(T*))
{
    return {value, release};
}

template <typename Write>
QByteArray toPem(Write write)
{
    const auto sink = owned(BIO_new(BIO_s_mem()), BIO_free_all);
    write(sink.get());
    char* bytes = nullptr;
    const long size = BIO_get_mem_data(sink.get(), &bytes);
    return {bytes, size};
}

KeyPair sign(const CertificateWish& wish, const KeyPair* authority)
{
    const auto key = owned(EVP_EC_gen("P-256"), EVP_PKEY_free);
    const auto made = owned(X509_new(), X509_free);
    X509_set_version(made.get(), X509_VERSION_3);
    ASN1_INTEGER_set_uint64(X509_get_serialNumber(made.get()), QRandomGenerator::global()->generate());
    ASN1_TIME_set_string_X509(X509_getm_notBefore(made.get()), "20200101000000Z");
    ASN1_TIME_set_string_X509(X509_getm_notAfter(made.get()),
                              qPrintable(wish.lastDay.toString("yyyyMMdd") + "120000Z"));
    X509_set_pubkey(made.get(), key.get());
    for (const auto& [field, value] : {std::pair("O", wish.group), std::pair("CN", wish.name)}) {
        if (!value.isEmpty())
            X509_NAME_add_entry_by_txt(X509_get_subject_name(made.get()), field, MBSTRING_UTF8,
                                       reinterpret_cast<const uchar*>(value.constData()), -1, -1, 0);
    }
    const auto extend = [&](int id, const char* value) {
        X509_add_ext(made.get(), owned(X509V3_EXT_conf_nid(nullptr, nullptr, id, value), X509_EXTENSION_free).get(),
                     -1);
    };
    extend(NID_basic_constraints, authority ? "CA:FALSE" : "critical,CA:TRUE");
    if (!wish.hosts.isEmpty())
        extend(NID_subject_alt_name, wish.hosts.constData());

    auto issuer = made;
    auto issuerKey = key;
    if (authority) {
        const QByteArray pem = authority->certificate + authority->key;
        const auto source = owned(BIO_new_mem_buf(pem.constData(), -1), BIO_free_all);
        issuer = owned(PEM_read_bio_X509(source.get(), nullptr, nullptr, nullptr), X509_free);
        issuerKey = owned(PEM_read_bio_PrivateKey(source.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
    }
    X509_set_issuer_name(made.get(), X509_get_subject_name(issuer.get()));
    X509_sign(made.get(), issuerKey.get(), EVP_sha256());
    return {toPem([&](BIO* sink) { PEM_write_bio_X509(sink, made.get()); }), toPem([&](BIO* sink) {
                PEM_write_bio_PrivateKey_traditional(sink, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
            })};
}

} // namespace

KeyPair makeAuthority(const QByteArray& name)
{
    return sign({.name = name}, nullptr);
}

KeyPair issueCertificate(const KeyPair& authority, const CertificateWish& wish)
{
    return sign(wish, &authority);
}

} // namespace tidewatch::testing
