#include "core/kube/failures.h"

#include "core/base/secrets.h"
#include "core/base/text.h"

#include <QRegularExpression>

#include <algorithm>

namespace tidewatch::kube {
namespace {

Error networkError(const QString& detail, const QString& hint)
{
    return {Error::Kind::Network, {}, detail, hint};
}

Error explainCertificate(const CurlFailure& failure, const Access& access, const PeerCertificate& peer)
{
    const QString subject = u"the certificate of "_s + access.server.authority();
    if (failure.text.contains(u"subject name")) {
        const QString wanted = access.tlsServerName.isEmpty() ? access.server.host() : access.tlsServerName;
        const QString names = peer.names.isEmpty() ? QString() : u"; its names are "_s + listed(peer.names);
        return networkError(u"%1 is not valid for the name %2%3"_s.arg(subject, wanted, names),
                            u"Correct the server's address, or set tls-server-name to a name in the certificate."_s);
    }
    if (!peer.validityProblem.isEmpty())
        return networkError(u"%1, or of its authority, %2"_s.arg(subject, peer.validityProblem),
                            u"Check this computer's clock. If it is right, the certificate must be renewed."_s);
    const QString authority = access.authority ? u"the kubeconfig's certificate authority"_s
                                               : u"a certificate authority that this computer trusts"_s;
    return networkError(u"%1 is not signed by %2 (%3)"_s.arg(subject, authority, failure.text),
                        u"Get the cluster's current kubeconfig, or set certificate-authority to its CA."_s);
}

Error::Kind kindOfStatus(qint64 code)
{
    switch (code) {
    case 401: return Error::Kind::Credentials;
    case 403:
    case 405: return Error::Kind::Forbidden;
    case 404: return Error::Kind::NotFound;
    case 409: return Error::Kind::Conflict;
    case 410: return Error::Kind::Expired;
    case 429: return Error::Kind::Throttled;
    case 400:
    case 413:
    case 415:
    case 422: return Error::Kind::Invalid;
    default: return Error::Kind::Server;
    }
}

Error errorOfKind(Error::Kind kind, const QString& detail)
{
    static const QMap<Error::Kind, QString> hints{
        {Error::Kind::Credentials, u"Log in to the cluster again."_s},
        {Error::Kind::Forbidden, u"Ask the cluster's administrator for this right, or choose another context."_s},
        {Error::Kind::Conflict, u"The object has changed. Look at it again before you retry."_s},
        {Error::Kind::Throttled, u"The server is overloaded. Wait a little, and retry."_s},
        {Error::Kind::Server, u"Retry. If it goes on, check the API server and any gateway in front of it."_s},
    };
    return {kind, {}, detail, hints.value(kind)};
}

QString excerptOf(const QByteArray& body)
{
    static const QRegularExpression markup(u"<[^>]*(>|$)"_s);
    constexpr qsizetype longest = 200;
    const QString text = QString::fromUtf8(body.left(2048)).replace(markup, u" "_s).simplified();
    return text.isEmpty() ? u"no text"_s : u"\"%1\""_s.arg(printable(masked(text).left(longest)));
}

Error explainRefusal(const Answer& answer)
{
    JsonParser parser;
    const Result<JsonView> status = parser.parse(answer.body);
    if (status && (*status)["kind"].utf8() == "Status" && (*status)["code"].integer() == answer.code)
        return explainStatus(*status);
    if (answer.code < 400)
        return strangeAnswer(
            u"a redirect (HTTP %1) to \"%2\", which was not followed"_s.arg(answer.code)
                .arg(QUrl::fromEncoded(answer.header("location")).toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery)));

    const QString what = u"HTTP %1 with %2"_s.arg(answer.code).arg(excerptOf(answer.body));
    // A gateway's 404 must not pass for proof that an object is gone. This text is the API server's own.
    if (answer.code == 404 && answer.body.trimmed() != "404 page not found")
        return strangeAnswer(what);
    return errorOfKind(kindOfStatus(answer.code), u"the server answered "_s + what);
}

QStringList warningsOf(const Answer& answer)
{
    static const QRegularExpression warning(uR"re(299 \S+ "((?:[^"\\]|\\.)*+)")re"_s);
    static const QRegularExpression escape(uR"(\\(.))"_s);
    QStringList warnings;
    for (const auto& [name, value] : answer.headers) {
        if (name != "warning")
            continue;
        for (const QRegularExpressionMatch& match : warning.globalMatch(QString::fromUtf8(value)))
            warnings.append(match.captured(1).replace(escape, uR"(\1)"_s));
    }
    warnings.removeDuplicates();
    return warnings;
}

/// The API server's own errors are Status objects. All else is the word of what is behind it.
Error explainRelayedRefusal(const Answer& answer)
{
    JsonParser parser;
    const Result<JsonView> status = parser.parse(answer.body);
    if (answer.code == 401)
        return {Error::Kind::Server, {}, u"it wants credentials that the API server does not pass on (HTTP 401)"_s};
    if (status && (*status)["kind"].utf8() == "Status") {
        Error error = explainStatus(*status);
        // The object that is asked for is missing, not the thing at the end of the path.
        if (error.kind == Error::Kind::NotFound || (answer.code == 403 && !error.detail.contains(u"cannot get"_s)))
            error.kind = Error::Kind::Server;
        return error;
    }
    return {answer.code == 404 ? Error::Kind::NotFound : Error::Kind::Server,
            {},
            u"it answered HTTP %1 with %2"_s.arg(answer.code).arg(excerptOf(answer.body))};
}

std::optional<Error> failureOf(const Request& request, const Answer& answer)
{
    if (request.headOnly && answer.broke == Answer::Break::TooLarge && answer.code == 200)
        return std::nullopt;
    if (request.relayed && answer.broke == Answer::Break::None)
        return answer.code / 100 == 2 ? std::nullopt : std::optional(explainRelayedRefusal(answer));
    if (answer.broke != Answer::Break::None)
        return answer.failure;
    if (answer.code / 100 != 2)
        return explainRefusal(answer);
    if (answer.isWebPage())
        return strangeAnswer(u"a web page with "_s + excerptOf(answer.body));
    if (request.method != Method::Get) {
        JsonParser parser;
        if (const Result<JsonView> body = parser.parse(answer.body); !body || !(*body)["kind"].isString())
            return strangeAnswer(u"something other than a Kubernetes object"_s);
    }
    return std::nullopt;
}

bool mayHaveBeenApplied(const Request& request, const Answer& answer, const Error& failure)
{
    if (!request.changesCluster() || !answer.sent || answer.code / 100 == 4)
        return false;
    // The one 500 that is a plain refusal.
    return !(request.path.endsWith(u"/eviction") && failure.detail.contains(u"more than one PodDisruptionBudget"));
}

} // namespace

Error explainConnection(const CurlFailure& failure, const Access& access, const PeerCertificate& peer)
{
    const QString proxy = access.proxy.adjusted(QUrl::RemoveUserInfo).authority();
    const QString server = access.server.toString() + (proxy.isEmpty() ? proxy : u" through the proxy "_s + proxy);
    const QString checkRoute = proxy.isEmpty()
        ? u"Check that the cluster is running, and that your network or VPN reaches it."_s
        : u"Check the proxy: it comes from proxy-url, or from HTTPS_PROXY or HTTP_PROXY unless NO_PROXY lists the server."_s;
    const auto unreachable = [&](const QString& cause) {
        return networkError(u"cannot connect to %1: %2"_s.arg(server, cause), checkRoute);
    };
    const QString text = failure.text.isEmpty() ? QString::fromUtf8(curl_easy_strerror(failure.code)) : failure.text;

    if (failure.proxyStatus >= 300)
        return unreachable(failure.proxyStatus == 407 ? u"the proxy wants a valid user and password (HTTP 407)"_s
                                                      : u"the proxy answered HTTP %1"_s.arg(failure.proxyStatus));
    // Until the proxy has answered CONNECT, the only handshake is its own.
    const bool atProxy = access.proxy.scheme() == u"https" && failure.proxyStatus == 0 && !failure.sent;
    if (atProxy && failure.code == CURLE_PEER_FAILED_VERIFICATION)
        return networkError(u"the certificate of the proxy %1 is not trusted (%2)"_s.arg(proxy, text),
                            u"Check the proxy's address, or name its certificate authority in SSL_CERT_FILE."_s);
    if (atProxy && failure.code == CURLE_SSL_CONNECT_ERROR)
        return networkError(u"the TLS handshake with the proxy %1 failed: %2"_s.arg(proxy, text),
                            u"If the proxy does not speak TLS, start its URL with http://."_s);
    if (failure.code == CURLE_PEER_FAILED_VERIFICATION)
        return explainCertificate(failure, access, peer);
    // Inside a proxy's TLS, libcurl loses the reason for which a handshake failed.
    if (failure.code == CURLE_SSL_CONNECT_ERROR && access.proxy.scheme() == u"https" && !access.insecure
        && !peer.refusal.isEmpty())
        return explainCertificate({.code = failure.code, .text = peer.refusal}, access, peer);
    if (text.contains(u"alert") && (text.contains(u"certificate") || text.contains(u"unknown ca")))
        return {Error::Kind::Credentials,
                {},
                u"%1 wants a valid client certificate (%2)"_s.arg(server, text),
                u"Get a new kubeconfig or client certificate for this cluster."_s};
    if (failure.sent && failure.code == CURLE_OPERATION_TIMEDOUT)
        return networkError(u"%1 did not finish answering in time"_s.arg(server), checkRoute);
    if (failure.sent)
        return networkError(u"the connection to %1 broke: %2"_s.arg(server, text), checkRoute);

    switch (failure.code) {
    case CURLE_COULDNT_RESOLVE_HOST: return unreachable(u"its host name was not found"_s);
    case CURLE_COULDNT_RESOLVE_PROXY: return unreachable(u"the proxy's host name was not found"_s);
    case CURLE_OPERATION_TIMEDOUT: return unreachable(u"the attempt timed out"_s);
    case CURLE_COULDNT_CONNECT:
        return unreachable(failure.systemError ? qt_error_string(int(failure.systemError)).toLower() : text);
    case CURLE_SSL_CONNECT_ERROR:
        if (text.contains(u"wrong version number"))
            return networkError(u"%1 does not speak TLS"_s.arg(server),
                                u"Check the port. For kubectl proxy, start the URL with http://."_s);
        return unreachable(u"the TLS handshake failed: "_s + text);
    default: return unreachable(text);
    }
}

Error unsuitableLibcurl(const QString& problem)
{
    return {Error::Kind::Config,
            {},
            u"libcurl "_s + problem,
            u"Tidewatch needs libcurl 7.84 or later, built with OpenSSL."_s};
}

Error explainStatus(const JsonView& status)
{
    const qint64 code = status["code"].integer();
    const QString message = status["message"].text();
    Error error
        = errorOfKind(kindOfStatus(code), message.isEmpty() ? u"the server answered HTTP %1"_s.arg(code) : message);
    for (const JsonView& cause : status["details"]["causes"].items()) {
        if (code == 429 && cause["reason"].utf8() == "DisruptionBudget") {
            error.kind = Error::Kind::Refused;
            const QString reason = cause["message"].text();
            error.hint = reason.contains(" needs 0 healthy pods"_L1)
                ? reason
                    + " If it sets neither minAvailable nor maxUnavailable, it never allows an eviction: give it one, or have the operator restart the pod."_L1
                : u"Wait until the budget allows a disruption. "_s + reason;
        } else if (cause["reason"].utf8() == "ResourceVersionTooLarge") {
            error.kind = Error::Kind::Expired;
        }
    }
    return error;
}

Error strangeAnswer(const QString& what)
{
    return {Error::Kind::Server,
            {},
            u"the server answered with "_s + what,
            u"Check the server's URL, and whether a gateway or a login page stands in front of it."_s};
}

bool rejectsLogin(const Request& request, const Answer& answer)
{
    if (answer.code != 401 || !request.relayed)
        return answer.code == 401;
    // A kubelet's 401 to a request for a log comes as a Status too, which then names the pod.
    JsonParser parser;
    const Result<JsonView> status = parser.parse(answer.body);
    return status && (*status)["kind"].utf8() == "Status" && !(*status)["details"];
}

Result<Response> interpret(const Request& request, Answer answer)
{
    std::optional<Error> failure = failureOf(request, answer);
    // A refusal or a warning may quote what was sent.
    const auto withoutSecrets
        = [&request](const QString& text) { return maskedEchoing(text, QString::fromUtf8(request.body)); };
    if (!failure) {
        QStringList warnings = warningsOf(answer);
        std::ranges::transform(warnings, warnings.begin(), withoutSecrets);
        return Response{answer.code, std::move(answer.body), warnings};
    }
    failure->detail = withoutSecrets(failure->detail);
    if (mayHaveBeenApplied(request, answer, *failure)) {
        failure->kind = Error::Kind::OutcomeUnknown;
        failure->hint = u"The change may have been applied. Look at the object before you retry."_s;
    }
    return *failure;
}

} // namespace tidewatch::kube
