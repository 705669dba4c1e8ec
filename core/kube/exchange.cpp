#include "core/kube/exchange.h"

#include "core/base/log.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/kube/failures.h"

namespace tidewatch::kube {
namespace {

constexpr int mostRetries = 10;
constexpr int mostReconnects = 2;
constexpr int mostRedirects = 10;

/// A DELETE that asks for a dry run in its query alone, while it has a body, really deletes.
bool onlyLooksLikeDryRun(const Request& request)
{
    return request.changesCluster()
        && std::any_of(request.query.begin(), request.query.end(),
                       [](const auto& parameter) { return parameter.first == u"dryRun"; });
}

/// Some gateways echo the request's headers in their error pages.
void hideCredential(QByteArray& text, const Credential& credential)
{
    constexpr qsizetype shortestHidden = 12; // hiding less would garble ordinary words
    const QByteArray secret = credential.authorization.mid(credential.authorization.indexOf(' ') + 1);
    if (secret.size() >= shortestHidden)
        text.replace(secret, maskOf(secret).toLatin1());
}

} // namespace

Exchange::Exchange(Link& link, Request request, std::optional<Stream> stream, Client::Done done)
    : m_link(&link)
    , m_request(std::move(request))
    , m_stream(std::move(stream))
    , m_done(std::move(done))
    , m_target(link.prefixed(m_request.target()))
{
    m_slowLogin.setSingleShot(true);
    m_slowLogin.callOnTimeout(this, [this] {
        reportDelay({Error::Kind::Credentials, {}, u"the login has not finished"_s, u"Complete the login."_s});
    });
    // Not left to libcurl, where one request that runs out while it connects takes all the others with it.
    m_deadline.setSingleShot(true);
    m_deadline.callOnTimeout(this, [this] {
        m_transfer.reset();
        m_retry.stop();
        finish(Error{Error::Kind::Network, {}, "no answer came within " + describeDuration(m_request.deadline)});
    });
    m_retry.setSingleShot(true);
    m_retry.setTimerType(Qt::PreciseTimer);
    m_retry.callOnTimeout(this, &Exchange::begin);
    m_retry.start(0ms);
}

void Exchange::begin()
{
    if (!m_link)
        return;
    if (onlyLooksLikeDryRun(m_request))
        finish(Error{Error::Kind::Refused, {}, u"the server would not treat this request as a dry run"_s});
    else
        obtainCredential([this](const Credential& credential) { send(credential); });
}

void Exchange::obtainCredential(const std::function<void(const Credential&)>& use)
{
    m_slowLogin.start(m_link->timings.slowLogin);
    m_link->credentials.obtain(this, [this, use](const Result<Credential>& credential) {
        m_slowLogin.stop();
        if (!m_link)
            return;
        if (credential)
            use(*credential);
        else
            finish(credential.error());
    });
}

std::optional<Error> Exchange::objectionToSending() const
{
    if (std::optional<Error> veto = m_request.veto ? m_request.veto() : std::nullopt)
        return veto;
    if (m_request.guarded && m_age.elapsed() > m_link->timings.guardedWait)
        return Error{
            Error::Kind::Throttled, {}, u"the login took so long that the checks for this write were out of date"_s};
    return std::nullopt;
}

void Exchange::send(const Credential& credential)
{
    if (const std::optional<Error> objection = objectionToSending())
        return finish(*objection);
    m_credential = credential;
    const bool writes = m_request.changesCluster();
    Outgoing outgoing{.request = m_request,
                      .target = m_target,
                      .credential = credential,
                      .limit = writes ? m_link->timings.write : m_link->timings.read,
                      .atMostOnce = writes};
    if (m_request.deadline > 0s && !m_deadline.isActive())
        m_deadline.start(m_request.deadline);
    Transport::Handlers handlers{.finished = [this](Answer answer) { answered(std::move(answer)); }};
    if (m_stream) {
        outgoing.limit = m_stream->limit;
        handlers.streamed = [this](const QByteArray& bytes) { streamed(bytes); };
    }
    m_transfer = m_link->start(std::move(outgoing), std::move(handlers));
}

void Exchange::streamed(const QByteArray& bytes)
{
    // A copy, because each handler may destroy this exchange.
    const StreamHandlers handlers = m_stream ? m_stream->handlers : StreamHandlers();
    const QPointer<Exchange> alive(this);
    if (!std::exchange(m_opened, true)) {
        qCInfo(watchLog).noquote() << printable(m_request.line()) << "is open after" << m_age.elapsed().count() << "ms";
        m_link->credentials.accepted(m_credential);
        if (handlers.opened)
            handlers.opened();
    }
    if (alive && handlers.received && !bytes.isEmpty())
        handlers.received(bytes);
}

void Exchange::answered(Answer answer)
{
    qCInfo(requestLog).noquote().nospace() << printable(m_request.line()) << ": HTTP " << answer.code << ", "
                                           << answer.body.size() << " bytes, " << m_age.elapsed().count() << " ms";
    if (rejectsLogin(m_request, answer)) {
        renewCredential();
        return;
    }
    if (m_opened && answer.broke == Answer::Break::Timeout)
        m_link->renewStreams();
    if (answer.code == 0)
        m_link->noteUnreachable();
    else if (answer.code / 100 == 2)
        m_link->credentials.accepted(m_credential);
    if (followRedirect(answer))
        return;

    if (answer.code / 100 != 2 || answer.isWebPage())
        hideCredential(answer.body, m_credential);
    Result<Response> result = interpret(m_request, answer);
    if (const std::optional<Duration> delay = result ? std::nullopt : retryDelay(answer, result.error())) {
        ++m_retries;
        m_waited += *delay;
        m_retry.start(*delay);
        if (!result.failedWith(Error::Kind::Network))
            reportDelay(result.error());
    } else {
        finish(std::move(result));
    }
}

void Exchange::renewCredential()
{
    const auto giveUp = [this] { finish(m_link->credentials.explainRejection(m_credential)); };
    if (std::exchange(m_renewed, true)) {
        giveUp();
        return;
    }
    m_link->credentials.rejected(m_credential);
    obtainCredential([this, giveUp](const Credential& credential) {
        if (credential == m_credential)
            giveUp();
        else
            send(credential);
    });
}

// Only reads, and only on the same server: a redirect must not move a write or a credential.
bool Exchange::followRedirect(const Answer& answer)
{
    const QByteArray location = answer.header("location");
    if (answer.code / 100 != 3 || location.isEmpty() || m_request.method != Method::Get || m_request.relayed
        || m_redirects == mostRedirects)
        return false;
    const Access& access = *m_link->endpoint.access;
    const QUrl next = access.server.resolved(QUrl(m_target)).resolved(QUrl::fromEncoded(location));
    if (next.scheme() != access.server.scheme() || next.host() != access.server.host()
        || next.port(access.usesTls() ? 443 : 80) != access.port() || !next.path().startsWith(u'/'))
        return false;
    ++m_redirects;
    m_target = next.toString(QUrl::FullyEncoded | QUrl::RemoveScheme | QUrl::RemoveAuthority | QUrl::RemoveFragment);
    send(m_credential);
    return true;
}

std::optional<Duration> Exchange::retryDelay(const Answer& answer, const Error& failure) const
{
    if (failure.kind == Error::Kind::Network) {
        const bool repeatable = !m_opened && !m_request.changesCluster();
        if (repeatable && answer.sent && answer.broke == Answer::Break::Connection && m_retries < mostReconnects)
            return m_link->timings.firstBackoff * m_retries;
        return std::nullopt;
    }
    if (m_request.relayed)
        return std::nullopt;
    bool named = false;
    const std::chrono::seconds asked(answer.header("retry-after").toUInt(&named));
    const bool busy = failure.kind == Error::Kind::Server && named && answer.code >= 500 && !m_request.changesCluster();
    const Duration delay = named ? asked : m_link->timings.firstBackoff;
    const bool throttled = failure.kind == Error::Kind::Throttled && !m_request.guarded;
    if ((busy || throttled) && m_retries < mostRetries && m_waited + delay <= m_link->timings.retryBudget)
        return delay;
    return std::nullopt;
}

void Exchange::reportDelay(const Error& cause)
{
    if (!m_link || !m_stream || !m_stream->handlers.delayed)
        return;
    const auto delayed = m_stream->handlers.delayed;
    delayed(withContext(cause));
}

Error Exchange::withContext(Error error) const
{
    error.doing = m_request.doing;
    return error;
}

void Exchange::finish(Result<Response> result)
{
    m_deadline.stop();
    const Client::Done done = std::exchange(m_done, {});
    if (!done) // a login has ended after the deadline
        return;
    if (!result)
        qCInfo(requestLog).noquote() << printable(m_request.line() + " failed: " + result.error().detail);
    done(result ? std::move(result) : withContext(result.error()));
}

} // namespace tidewatch::kube
