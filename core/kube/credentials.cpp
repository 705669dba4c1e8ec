#include "core/kube/credentials.h"

#include "core/base/json.h"
#include "core/kube/certificates.h"
#include "core/kube/config_file.h"

namespace tidewatch::kube {
namespace {

constexpr auto renewStoredLogin = "Run any kubectl command in this context to renew it, and retry."_L1;

/// The `exp` claim, if the token is a JWT.
std::optional<Time> tokenExpiry(const QByteArray& token)
{
    JsonParser parser;
    const auto claims = parser.parse(QByteArray::fromBase64(token.split('.').value(1), QByteArray::Base64UrlEncoding));
    const qint64 seconds = claims ? (*claims)["exp"].integer() : 0;
    constexpr qint64 year10000 = 253'402'300'800;
    if (seconds <= 0 || seconds >= year10000)
        return std::nullopt;
    return Time(std::chrono::seconds(seconds));
}

/// "expired at ...", or nothing.
QString tokenExpiryProblem(const QByteArray& token)
{
    const std::optional<Time> expiry = tokenExpiry(token);
    return expiry && *expiry <= localNow() ? u"expired at "_s + formatTime(*expiry) : QString();
}

QByteArray storedToken(const StoredLogin& login)
{
    const Result<MergedConfig> config = mergeConfigFiles({login.file});
    if (!config)
        return {};
    return config->users.value(login.user).map(u"auth-provider").map(u"config").text(u"id-token").toUtf8();
}

/// Empty if the file cannot be read now.
QByteArray latestBytes(const Material& material)
{
    if (material.file.isEmpty())
        return material.bytes;
    const Result<QByteArray> bytes = readConfigFile(material.file);
    return bytes ? *bytes : QByteArray();
}

} // namespace

Credentials::Credentials(std::shared_ptr<const Access> access, const Timings& timings)
    : m_access(std::move(access))
    , m_timings(timings)
    , m_current{.certificate = m_access->certificate.bytes,
                .key = m_access->key.bytes,
                .authority = m_access->authority.bytes}
{
    if (!m_access->basicLogin.isEmpty())
        m_current.authorization = "Basic " + m_access->basicLogin.toBase64();
    useToken(m_access->token.bytes);
}

void Credentials::obtain(QObject* receiver, Ready ready)
{
    const Result<Credential> stored = fromFiles();
    const bool due = m_needsLogin || (m_expiry && *m_expiry <= localNow());
    if (!m_access->plugin || !due) {
        ready(stored);
    } else if (!m_run && m_loginFailure && (m_loginFailure->kind == Error::Kind::Cancelled || loginIsPaused())) {
        ready(*m_loginFailure);
    } else {
        m_waiters.append({receiver, std::move(ready)});
        runPlugin();
    }
}

void Credentials::rejected(const Credential& credential)
{
    if (credential != m_current)
        return;
    m_sinceReread.reset();
    if (m_needsLogin || loginIsPaused())
        return;
    m_needsLogin = true;
    ++m_fruitlessLogins;
}

void Credentials::accepted(const Credential& credential)
{
    if (credential == m_current && !m_needsLogin && !m_loginFailure)
        m_fruitlessLogins = 0;
}

Error Credentials::explainRejection(const Credential& credential) const
{
    const QString user = m_access->user.isEmpty() ? QString() : u" of user \"%1\""_s.arg(m_access->user);
    const auto because = [](const QString& cause, const QString& hint) {
        return Error{
            Error::Kind::Credentials, {}, u"the server refused the login (401 Unauthorized): "_s + cause, hint};
    };
    const QString renew = m_access->storedLogin ? QString(renewStoredLogin)
        : m_access->plugin                      ? u"Log in to your cloud or identity provider again, and retry."_s
                                                : u"Get a new kubeconfig or credential for this cluster."_s;
    if (const QString problem = validityProblem(credential.certificate); !problem.isEmpty())
        return because(u"the client certificate%1 %2"_s.arg(user, problem), renew);
    if (const QString problem = tokenExpiryProblem(credential.authorization); !problem.isEmpty())
        return because(u"the token%1 %2"_s.arg(user, problem), renew);
    if (!credential.authorization.isEmpty() || !credential.certificate.isEmpty())
        return because(u"it does not accept the credentials"_s + user, renew);
    if (!m_access->usesTls())
        return because(u"credentials are not sent over plain HTTP"_s, u"Start the server's URL with https://."_s);
    return because(u"the kubeconfig holds no credentials"_s + user, u"Check the context's user."_s);
}

void Credentials::cancelLogin()
{
    if (!m_run)
        return;
    // Queued, so that no request's callback runs inside this call.
    QMetaObject::invokeMethod(
        m_run.get(),
        [this] {
            pluginFinished(
                Error{Error::Kind::Cancelled, {}, u"the login was cancelled"_s, u"Connect again to log in."_s});
        },
        Qt::QueuedConnection);
}

void Credentials::retryLogin()
{
    m_loginFailure.reset();
    m_fruitlessLogins = 0;
    m_sinceReread.reset();
}

Result<Credential> Credentials::fromFiles()
{
    const auto storedLoginProblem = [this] {
        if (!m_access->storedLogin)
            return QString();
        return m_current.authorization.isEmpty() ? u"is missing"_s : tokenExpiryProblem(m_current.authorization);
    };
    if (!m_sinceReread || m_sinceReread->elapsed() >= m_timings.rereadFiles || !storedLoginProblem().isEmpty())
        rereadFiles();
    // Renewing it here could use up the refresh token that kubectl has stored.
    if (const QString problem = storedLoginProblem(); !problem.isEmpty())
        return Error{Error::Kind::Credentials,
                     {},
                     u"the OIDC token of user \"%1\" %2"_s.arg(m_access->user, problem),
                     renewStoredLogin};
    return m_current;
}

// A file caught while it is being replaced leaves the last good value in use.
void Credentials::rereadFiles()
{
    m_sinceReread = Stopwatch();
    const std::optional<StoredLogin>& login = m_access->storedLogin;
    useToken(login ? storedToken(*login) : latestBytes(m_access->token).trimmed());
    if (const QByteArray authority = latestBytes(m_access->authority); holdsCertificate(authority))
        m_current.authority = authority;
    const QByteArray certificate = latestBytes(m_access->certificate);
    if (const QByteArray key = latestBytes(m_access->key); keyPairProblem(certificate, key).isEmpty())
        useCertificate(certificate, key);
}

void Credentials::useToken(const QByteArray& token)
{
    if (!token.isEmpty() && fitsInHeader(token))
        m_current.authorization = "Bearer " + token;
}

void Credentials::useCertificate(const QByteArray& certificate, const QByteArray& key)
{
    const QByteArray previous = std::exchange(m_current.certificate, certificate);
    m_current.key = key;
    if (!previous.isEmpty() && previous != certificate)
        emit certificateChanged();
}

void Credentials::runPlugin()
{
    const std::optional<ExecPlugin>& plugin = m_access->plugin;
    if (m_run || !plugin)
        return;
    m_run = std::make_unique<PluginRun>(*plugin, m_timings.login);
    connect(m_run.get(), &PluginRun::printed, this, &Credentials::loginOutput);
    connect(m_run.get(), &PluginRun::finished, this, &Credentials::pluginFinished);
}

void Credentials::pluginFinished(const Result<IssuedCredential>& issued)
{
    m_sinceLogin.restart();
    m_needsLogin = !issued;
    m_loginFailure.reset();
    if (issued) {
        m_current.authorization.clear();
        useToken(issued->token);
        useCertificate(issued->certificate, issued->key);
        // One that is born expired means that the clocks differ. The server will say when it is over.
        m_expiry = issued->expiry > localNow() ? issued->expiry : std::nullopt;
    } else {
        m_loginFailure = issued.error();
        ++m_fruitlessLogins;
    }
    const Result<Credential> result = issued ? Result<Credential>(m_current) : issued.error();
    const QList<Waiter> waiters = std::exchange(m_waiters, {});
    m_run.reset();
    emit loginFinished();
    for (const Waiter& waiter : waiters) {
        if (waiter.receiver)
            waiter.ready(result);
    }
}

bool Credentials::loginIsPaused() const
{
    constexpr int mostDoublings = 5;
    return m_fruitlessLogins > 0
        && m_sinceLogin.elapsed() < m_timings.loginPause * (1 << std::min(m_fruitlessLogins - 1, mostDoublings));
}

} // namespace tidewatch::kube
