#include "core/kube/client.h"

#include "core/kube/exchange.h"

namespace tidewatch::kube {

Client::Client(Endpoint endpoint, const Timings& timings)
    : m_link(std::make_unique<Link>(std::move(endpoint), timings))
{
    // Queued, so that a receiver is free to destroy the client.
    const Credentials* credentials = &m_link->credentials;
    connect(credentials, &Credentials::loginOutput, this, &Client::loginOutput, Qt::QueuedConnection);
    connect(credentials, &Credentials::loginFinished, this, &Client::loginFinished, Qt::QueuedConnection);
    connect(m_link.get(), &Link::reachableAgain, this, &Client::worthRetrying, Qt::QueuedConnection);
}

Client::~Client() = default;

const Endpoint& Client::endpoint() const
{
    return m_link->endpoint;
}

const Timings& Client::timings() const
{
    return m_link->timings;
}

CallPtr Client::send(const Request& request, Done done)
{
    return std::make_unique<Exchange>(*m_link, request, std::nullopt, std::move(done));
}

CallPtr Client::stream(const Request& request, Duration limit, StreamHandlers handlers, Done done)
{
    return std::make_unique<Exchange>(*m_link, request, Exchange::Stream{limit, std::move(handlers)}, std::move(done));
}

bool Client::multiplexed() const
{
    return m_link->multiplexed();
}

bool Client::hasOpenStream() const
{
    return m_link->hasOpenStream();
}

void Client::cancelLogin()
{
    m_link->credentials.cancelLogin();
}

void Client::retryLogin()
{
    m_link->credentials.retryLogin();
    emit worthRetrying();
}

Duration Client::clockOffset() const
{
    return m_link->clockOffset();
}

std::optional<Time> Client::lastContact() const
{
    return m_link->lastContact();
}

} // namespace tidewatch::kube
