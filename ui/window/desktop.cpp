#include "ui/window/desktop.h"

#include "core/base/text.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCallWatcher>
#include <QUuid>

namespace tidewatch {
namespace {

const QString portalService = u"org.freedesktop.portal.Desktop"_s;
const QString portalPath = u"/org/freedesktop/portal/desktop"_s;
const QString portalSettings = u"org.freedesktop.portal.Settings"_s;
const QString appearanceGroup = u"org.freedesktop.appearance"_s;
const QString schemeKey = u"color-scheme"_s;
enum class ColorScheme { NoPreference, Dark, Light };

} // namespace

Desktop::Desktop()
    : m_bus(QUuid::createUuid().toString())
{
    // By its address, since asking for "the session bus" starts one where there is none.
    const QString address = qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS");
    if (address.isEmpty())
        return;
    qRegisterMetaType<QDBusVariant>(); // the slot is looked up by the names of its types
    QDBusConnection bus = QDBusConnection::connectToBus(address, m_bus);
    bus.connect(portalService, portalPath, portalSettings, u"SettingChanged"_s, this,
                SLOT(takeSetting(QString, QString, QDBusVariant)));
    QDBusMessage question = QDBusMessage::createMethodCall(portalService, portalPath, portalSettings, u"Read"_s);
    auto* call = new QDBusPendingCallWatcher(bus.asyncCall(question << appearanceGroup << schemeKey), this);
    connect(call, &QDBusPendingCallWatcher::finished, this, [this, call] {
        // The portal wraps this answer twice. With no preference, the palette that Qt found at the start decides.
        const auto scheme = call->reply().arguments().value(0).value<QDBusVariant>().variant().value<QDBusVariant>();
        if (ColorScheme(scheme.variant().toInt()) != ColorScheme::NoPreference)
            takeSetting(appearanceGroup, schemeKey, scheme);
    });
}

Desktop::~Desktop()
{
    QDBusConnection::disconnectFromBus(m_bus);
}

void Desktop::takeSetting(const QString& group, const QString& key, const QDBusVariant& value)
{
    if (group != appearanceGroup || key != schemeKey)
        return;
    m_prefersDark = ColorScheme(value.variant().toInt()) == ColorScheme::Dark;
    emit preferenceChanged();
}

void Desktop::notify(const QString& title, const QString& text)
{
    const QString service = u"org.freedesktop.Notifications"_s;
    QDBusMessage call
        = QDBusMessage::createMethodCall(service, u"/org/freedesktop/Notifications"_s, service, u"Notify"_s);
    // The title is plain text by the specification, and the body is markup.
    call << u"Tidewatch"_s << 0U << u"tidewatch"_s << printable(title) << printableLines(text).toHtmlEscaped()
         << QStringList() << QVariantMap{{u"desktop-entry"_s, u"tidewatch"_s}} << -1;
    QDBusConnection(m_bus).send(call);
}

} // namespace tidewatch
