#pragma once

#include <QHash>
#include <QObject>
#include <QSet>

namespace tidewatch {

class Fleet;
class SessionLink;

/// Notices critical findings that appear in any open context. What a session finds at its start is no news, and nor is
/// a finding that comes back, unless it is a new outage of a database that had recovered.
class Alerts : public QObject {
    Q_OBJECT
public:
    Alerts(const Fleet& fleet, QObject* parent);

signals:
    void raised(const QString& title, const QString& text);

private:
    void follow(const SessionLink& link, const QStringList& changedParts);

    QHash<const SessionLink*, QSet<QString>> m_known;
};

} // namespace tidewatch
