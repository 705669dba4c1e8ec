#include "core/kube/proxy.h"

#include <QRegularExpression>

#include <openssl/x509v3.h>

namespace tidewatch::kube {
namespace {

/// 4 or 16 bytes; empty for a host name.
QByteArray addressBytes(const QString& host)
{
    const std::unique_ptr<ASN1_OCTET_STRING, decltype(&ASN1_OCTET_STRING_free)> address(
        a2i_IPADDRESS(host.toLatin1().constData()), ASN1_OCTET_STRING_free);
    return address ? QByteArray(reinterpret_cast<const char*>(address->data), address->length) : QByteArray();
}

bool inNetwork(const QByteArray& address, const QString& cidr)
{
    bool valid = false;
    const QByteArray network = addressBytes(cidr.section(u'/', 0, 0));
    const int bits = cidr.section(u'/', 1).toInt(&valid);
    if (!valid || address.isEmpty() || network.size() != address.size() || bits < 0 || bits > address.size() * 8)
        return false;
    for (int bit = 0; bit < bits; ++bit) {
        if ((address[bit / 8] ^ network[bit / 8]) & (0x80 >> (bit % 8)))
            return false;
    }
    return true;
}

bool exempts(QString entry, const QString& host, int port)
{
    const QByteArray address = addressBytes(host);
    if (entry == u"*")
        return true;
    if (entry.contains(u'/'))
        return inNetwork(address, entry);

    static const QRegularExpression withPort(uR"(^(?|\[(.+)\]|([^:]+)):(\d+)$)"_s);
    if (const auto match = withPort.match(entry); match.hasMatch()) {
        if (match.captured(2).toInt() != port)
            return false;
        entry = match.captured(1);
    }
    if (!address.isEmpty())
        return address == addressBytes(entry);
    if (entry.startsWith(u"*."))
        entry.remove(0, 1);
    return entry.startsWith(u'.') ? host.endsWith(entry) : host == entry || host.endsWith(u'.' + entry);
}

QString proxyVariable(const QProcessEnvironment& environment, const QString& name)
{
    const QString value = environment.value(name);
    return value.isEmpty() ? environment.value(name.toLower()) : value;
}

bool goesDirect(const QUrl& server, const QProcessEnvironment& environment)
{
    const QString host = server.host();
    const int port = server.port(server.scheme() == u"https" ? 443 : 80);
    const QString exemptions = u"localhost,127.0.0.0/8,::1,"_s + proxyVariable(environment, u"NO_PROXY"_s).toLower();
    const QStringList entries = exemptions.split(u',');
    return std::any_of(entries.begin(), entries.end(),
                       [&](const QString& entry) { return exempts(entry.trimmed(), host, port); });
}

Result<QUrl> parseProxy(const QString& text, const QString& source)
{
    static const QMap<QString, int> ports{{u"http"_s, 80}, {u"https"_s, 443}, {u"socks5h"_s, 1080}};
    QUrl url(text);
    if (url.scheme() == u"socks5")
        url.setScheme(u"socks5h"_s); // the proxy resolves names
    if (!url.isValid() || url.host().isEmpty() || !ports.contains(url.scheme()))
        return Error{Error::Kind::Config,
                     {},
                     source + u" is not an http, https or socks5 URL"_s,
                     u"Write it as http://host:port."_s};
    url.setPort(url.port(ports.value(url.scheme())));
    return url;
}

} // namespace

Result<QUrl> chooseProxy(const QUrl& server, const QString& proxyUrl, const QProcessEnvironment& environment)
{
    if (!proxyUrl.isEmpty())
        return parseProxy(proxyUrl, u"proxy-url"_s);
    const QString variable = server.scheme().toUpper() + u"_PROXY"_s;
    const QString value = proxyVariable(environment, variable);
    if (value.isEmpty() || goesDirect(server, environment))
        return QUrl();
    return parseProxy(value.contains(u"://") ? value : u"http://"_s + value, variable);
}

} // namespace tidewatch::kube
