#include "core/kube/transport.h"

#include "core/kube/failures.h"

#include <QPointer>

#include <openssl/crypto.h>

namespace tidewatch::kube {
namespace {

// QThread::wait() returns before the thread has freed its OpenSSL state, and OpenSSL's exit handler frees that too.
[[maybe_unused]] const int opensslHasNoExitHandler = OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

} // namespace

class Transport::Ticket : public Call {
public:
    Ticket(Transport* transport, quint64 id)
        : m_transport(transport)
        , m_id(id)
    {
    }
    ~Ticket() override
    {
        if (m_transport)
            m_transport->cancel(m_id);
    }

private:
    QPointer<Transport> m_transport;
    quint64 m_id;
};

bool Transport::Job::isOpenStream() const
{
    return handlers.streamed && transfer->answer().code == 200 && !transfer->answer().isWebPage();
}

Transport::Transport(std::shared_ptr<const Access> access)
    : m_access(std::move(access))
{
    [[maybe_unused]] static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
    m_curlTimer.setSingleShot(true);
    m_curlTimer.setTimerType(Qt::PreciseTimer);
    m_curlTimer.callOnTimeout(this, [this] { drive(CURL_SOCKET_TIMEOUT, 0); });
    m_delivery.setSingleShot(true);
    m_delivery.callOnTimeout(this, &Transport::deliverAll);
    openMulti();
}

Transport::~Transport()
{
    for (auto& [id, job] : m_jobs)
        stop(job);
    curl_multi_cleanup(m_multi);
}

CallPtr Transport::start(Outgoing outgoing, Handlers handlers)
{
    Job& job = m_jobs[++m_lastId];
    job.transfer = std::make_unique<Transfer>(*m_access, std::move(outgoing), m_peer);
    job.handlers = std::move(handlers);
    job.running = job.transfer->handle();
    if (!job.running)
        m_delivery.start();
    else if (const CURLMcode code = curl_multi_add_handle(m_multi, job.running); code != CURLM_OK)
        fail(job, Answer::Break::Connection, unsuitableLibcurl(QString::fromUtf8(curl_multi_strerror(code))));
    return std::make_unique<Ticket>(this, m_lastId);
}

bool Transport::hasOpenStream() const
{
    return std::ranges::any_of(m_jobs, [](const auto& job) { return job.second.running && job.second.isOpenStream(); });
}

void Transport::reset(const Error& cause)
{
    for (auto& [id, job] : m_jobs)
        fail(job, Answer::Break::Timeout, cause);
    curl_multi_cleanup(m_multi);
    while (!m_sockets.empty())
        watchSocket(m_sockets.begin()->first, CURL_POLL_REMOVE);
    openMulti();
}

void Transport::endStreams()
{
    for (auto& [id, job] : m_jobs) {
        if (job.isOpenStream())
            stop(job);
    }
    m_delivery.start();
}

void Transport::openMulti()
{
    const curl_socket_callback onSocket = [](CURL*, curl_socket_t socket, int what, void* self, void*) {
        static_cast<Transport*>(self)->watchSocket(socket, what);
        return 0;
    };
    const curl_multi_timer_callback onTimer = [](CURLM*, long milliseconds, void* timer) {
        if (milliseconds < 0)
            static_cast<QTimer*>(timer)->stop();
        else
            static_cast<QTimer*>(timer)->start(Duration(milliseconds));
        return 0;
    };
    m_multi = curl_multi_init();
    // By default idle connections are closed as the requests end, and the next requests shake hands again.
    curl_multi_setopt(m_multi, CURLMOPT_MAXCONNECTS, 1000L);
    curl_multi_setopt(m_multi, CURLMOPT_SOCKETFUNCTION, onSocket);
    curl_multi_setopt(m_multi, CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(m_multi, CURLMOPT_TIMERFUNCTION, onTimer);
    curl_multi_setopt(m_multi, CURLMOPT_TIMERDATA, &m_curlTimer);
}

void Transport::watchSocket(curl_socket_t socket, int what)
{
    const auto notifier = [this, socket](QSocketNotifier::Type type, int event) {
        auto* made = new QSocketNotifier(socket, type, this);
        connect(made, &QSocketNotifier::activated, this, [this, socket, event] { drive(socket, event); });
        return made;
    };
    Notifiers& notifiers = m_sockets[socket];
    if (!notifiers.read)
        notifiers
            = {notifier(QSocketNotifier::Read, CURL_CSELECT_IN), notifier(QSocketNotifier::Write, CURL_CSELECT_OUT)};
    notifiers.read->setEnabled(what == CURL_POLL_IN || what == CURL_POLL_INOUT);
    notifiers.write->setEnabled(what == CURL_POLL_OUT || what == CURL_POLL_INOUT);
    if (what == CURL_POLL_REMOVE) {
        // Later, because one of them may be signalling now.
        notifiers.read->deleteLater();
        notifiers.write->deleteLater();
        m_sockets.erase(socket);
    }
}

void Transport::drive(curl_socket_t socket, int events)
{
    int count = 0;
    curl_multi_socket_action(m_multi, socket, events, &count);
    while (const CURLMsg* message = curl_multi_info_read(m_multi, &count))
        conclude(message->easy_handle, message->data.result);
    if (!m_delivery.isActive())
        m_delivery.start();
}

void Transport::conclude(CURL* handle, CURLcode code)
{
    const auto found
        = std::find_if(m_jobs.begin(), m_jobs.end(), [&](const auto& entry) { return entry.second.running == handle; });
    if (found == m_jobs.end())
        return;
    Transfer& transfer = *found->second.transfer;
    transfer.conclude(code);
    stop(found->second);
    if (code == CURLE_OK || transfer.answer().sent)
        return;
    // The others were waiting to share this connection, and would now each try and fail in turn.
    for (auto& [id, job] : m_jobs) {
        if (!job.transfer->answer().sent)
            fail(job, transfer.answer().broke, transfer.answer().failure);
    }
}

void Transport::stop(Job& job)
{
    if (job.running)
        curl_multi_remove_handle(m_multi, std::exchange(job.running, nullptr));
}

void Transport::fail(Job& job, Answer::Break how, const Error& cause)
{
    if (!job.running)
        return;
    stop(job);
    job.transfer->answer().broke = how;
    job.transfer->answer().failure = cause;
    m_delivery.start();
}

void Transport::cancel(quint64 id)
{
    if (const auto found = m_jobs.find(id); found != m_jobs.end()) {
        stop(found->second);
        m_jobs.erase(found);
    }
}

void Transport::deliverAll()
{
    const QPointer<Transport> alive(this);
    const quint64 last = m_lastId;
    for (quint64 id = 0; alive;) {
        const auto next = m_jobs.upper_bound(id);
        if (next == m_jobs.end() || next->first > last)
            return;
        id = next->first;
        deliver(id);
    }
}

// Runs at most one handler, and last, since the job and the transport may not outlive it.
void Transport::deliver(quint64 id)
{
    Job& job = m_jobs.at(id);
    Answer& answer = job.transfer->answer();
    if (job.transfer->takeProgress())
        emit heard();
    const bool justAnswered = answer.code != 0 && !std::exchange(job.announced, true);
    if (justAnswered)
        emit answered(answer);

    if (job.isOpenStream() && (justAnswered || !answer.body.isEmpty())) {
        if (!job.running)
            m_delivery.start();
        const auto streamed = job.handlers.streamed;
        streamed(std::exchange(answer.body, {}));
    } else if (!job.running) {
        const Job ended = std::move(job);
        m_jobs.erase(id);
        ended.handlers.finished(std::move(ended.transfer->answer()));
    }
}

} // namespace tidewatch::kube
