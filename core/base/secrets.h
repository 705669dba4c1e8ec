#pragma once

#include <QJsonObject>
#include <QStringList>

// The one place that decides what is a secret: by the key that a value stands under, and by the value's own shape.
namespace tidewatch {

/// Replaces each secret with a mask such as `withheld-3f9a1c07b2e4`, and leaves all around it readable. A mask is a
/// digest under a key that is drawn for each masker and never stored: it shows that a secret changed or came back, and
/// a guess cannot be checked against it. Masking twice changes nothing more. Safe on any thread.
class Masker {
public:
    Masker();

    QString maskOf(QByteArrayView secret) const;
    /// Prose, a command line or a configuration file. `key` is the name that it stands under, if any.
    QString text(const QString& text, const QString& key = {}) const;
    QJsonValue value(const QJsonValue& value, const QString& key = {}) const;

private:
    QByteArray m_key;
};

// These share one masker, so equal secrets have equal masks for as long as the program runs.
QString maskOf(QByteArrayView secret);
QString masked(const QString& text);
QJsonObject masked(const QJsonObject& object);
/// `path` is where the value stands: `metadata.annotations[some/key]`, `spec.containers[db].env[NAME].value`.
QJsonValue maskedAt(const QString& path, const QJsonValue& value);
/// `text` may quote secrets of `source` without their keys, as a server's refusal of a request does.
QString maskedEchoing(QString text, const QJsonValue& source);

bool holdsMask(const QString& text);
/// The key that tells whether the `value` of an entry such as `{"name": "DB_PASSWORD", "value": …}` is secret.
bool namesSiblingValue(QStringView key);

} // namespace tidewatch
