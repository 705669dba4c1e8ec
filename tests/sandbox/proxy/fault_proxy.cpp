#include "tests/sandbox/proxy/fault_proxy.h"
#include "tests/sandbox/proxy/http_head.h"

#include <QDateTime>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPointer>
#include <QRegularExpression>
#include <QSslConfiguration>
#include <QSslKey>
#include <QTimer>

namespace tidewatch::sandbox {

using namespace Qt::StringLiterals;

struct FaultProxy::State {
    struct Injection {
        QRegularExpression pattern;
        Fault fault;
        int times;
    };

    Options options;
    QList<Injection> injections;
    QStringList requests;
    QByteArray acceptedEncoding;
    int fragment = 0;
    int pageSize = 0;
    std::chrono::milliseconds skew{};
    std::chrono::milliseconds latency{};
    QList<std::function<void()>> heldAnswers;
    std::function<std::optional<Fault>()> refuseWatch;

    std::optional<Fault> takeFault(const QString& line)
    {
        for (Injection& injection : injections) {
            if (injection.times != 0 && injection.pattern.match(line).hasMatch()) {
                --injection.times;
                return injection.fault;
            }
        }
        return std::nullopt;
    }
};

namespace {

/// One client connection, and its requests in turn. The server is asked in HTTP/1.0, so that its answers are not
/// chunked: they have a length, or end with their connection.
class ProxiedConnection : public QObject {
public:
    ProxiedConnection(QSslSocket* client, FaultProxy::State& state)
        : QObject(client)
        , m_client(client)
        , m_state(state)
    {
        connect(client, &QSslSocket::readyRead, this, &ProxiedConnection::readRequest);
        connect(client, &QSslSocket::disconnected, this, &ProxiedConnection::dropUpstream);
        if (state.options.certificate.isEmpty())
            return;
        client->setLocalCertificate(QSslCertificate(state.options.certificate));
        client->setPrivateKey(QSslKey(state.options.key, QSsl::Ec));
        client->setPeerVerifyMode(QSslSocket::VerifyNone);
        client->startServerEncryption();
    }

    bool isOpenWatch() const { return m_upstream && m_streaming; }
    bool holdsWatch() const { return m_upstream && m_watch; }
    const QString& line() const { return m_line; }

    void breakWatch(WatchFault fault)
    {
        dropUpstream();
        if (fault == WatchFault::CutFrame)
            sendBody(R"({"type":"DELETED","object":{"metadata":{"resourceVersion":"999999999","name":"hal)");
        if (fault == WatchFault::Expire)
            sendBody(R"({"type":"ERROR","object":)" + Fault::status(410, u"too old resource version"_s).body + "}\n");
        if (fault == WatchFault::Garble)
            sendBody("<h1>upstream went away</h1>\n");
        if (fault == WatchFault::Cut || fault == WatchFault::CutFrame)
            m_client->disconnectFromHost();
        else if (fault != WatchFault::Silence)
            endBody();
    }

private:
    void readRequest()
    {
        m_request += m_client->readAll();
        const qsizetype headEnd = m_request.indexOf("\r\n\r\n");
        if (headEnd < 0)
            return;
        HttpHead head = HttpHead::parse(m_request.first(headEnd));
        const QByteArray body = m_request.sliced(headEnd + 4);
        if (body.size() < head.value("content-length").toInt())
            return;
        m_request.clear();

        const QByteArray target = head.first.value(1);
        if (!target.startsWith(m_state.options.prefix + '/')) {
            answerHere(Fault::webPage(404));
            return;
        }
        head.first = {head.first[0], target.mid(m_state.options.prefix.size()), "HTTP/1.0"};
        m_line = QString::fromUtf8(head.first[0] + ' ' + head.first[1]);
        m_state.requests.append(m_line);
        m_state.acceptedEncoding = head.value("accept-encoding");
        m_fault = m_state.takeFault(m_line);
        m_watch = m_line.contains(u"watch=true");
        if (m_watch && !m_fault && m_state.refuseWatch)
            m_fault = m_state.refuseWatch();
        if (m_state.pageSize > 0)
            head.first[1].replace("limit=500", "limit=" + QByteArray::number(m_state.pageSize));
        if (m_fault && m_fault->kind == Fault::Kind::Answer)
            answerHere(*m_fault);
        else if (!m_fault || m_fault->kind != Fault::Kind::Hang)
            forwardInTime(head, body);
    }

    void forwardInTime(const HttpHead& head, const QByteArray& body)
    {
        if (m_state.latency.count() == 0)
            forward(head, body);
        else
            QTimer::singleShot(m_state.latency, this, [this, head, body] { forward(head, body); });
    }

    void forward(HttpHead head, const QByteArray& body)
    {
        head.remove({"connection"});
        if (head.value("authorization").isEmpty() && !m_state.options.token.isEmpty())
            head.headers.append("Authorization: Bearer " + m_state.options.token);
        m_answer.clear();
        m_streaming = false;
        if (!m_watch)
            head.headers.append("Connection: keep-alive");
        m_upstream = std::exchange(m_idleUpstream, nullptr);
        if (!m_upstream || m_upstream->state() != QAbstractSocket::ConnectedState) {
            m_upstream = new QSslSocket(this);
            QSslConfiguration tls;
            tls.setPeerVerifyMode(QSslSocket::VerifyNone);
            m_upstream->setSslConfiguration(tls);
            m_upstream->connectToHostEncrypted(u"127.0.0.1"_s, quint16(m_state.options.upstreamPort));
        }
        connect(m_upstream, &QSslSocket::readyRead, this, [this] {
            readAnswer();
            if (isAnswerWhole())
                upstreamEnded();
        });
        connect(m_upstream, &QSslSocket::errorOccurred, this, &ProxiedConnection::upstreamEnded);
        m_upstream->write(head.bytes() + body);
    }

    void readAnswer()
    {
        m_answer += m_upstream->readAll();
        const qsizetype headEnd = m_streaming ? -1 : m_answer.indexOf("\r\n\r\n");
        if (m_watch && !m_fault && headEnd >= 0 && m_answer.startsWith("HTTP/1.0 200")) {
            sendHead(HttpHead::parse(m_answer.first(headEnd)));
            m_answer.remove(0, headEnd + 4);
            m_streaming = true;
        }
        // Whole events only, so that an injected one starts on a line of its own.
        if (m_streaming) {
            const qsizetype whole = m_answer.lastIndexOf('\n') + 1;
            sendBody(m_answer.first(whole));
            m_answer.remove(0, whole);
        }
    }

    /// Whether the server has said all, and keeps the connection for the next request.
    bool isAnswerWhole() const
    {
        const qsizetype headEnd = m_watch ? -1 : m_answer.indexOf("\r\n\r\n");
        if (headEnd < 0)
            return false;
        const HttpHead head = HttpHead::parse(m_answer.first(headEnd));
        return head.value("connection") == "keep-alive"
            && m_answer.size() - headEnd - 4 == head.value("content-length").toLongLong();
    }

    void upstreamEnded()
    {
        readAnswer();
        if (isAnswerWhole()) {
            m_upstream->disconnect(this);
            m_idleUpstream = std::exchange(m_upstream, nullptr);
        }
        dropUpstream();
        const qsizetype headEnd = m_answer.indexOf("\r\n\r\n");
        if (m_streaming)
            endBody();
        else if (headEnd < 0)
            answerHere(Fault::webPage(502));
        else
            passAnswer(HttpHead::parse(m_answer.first(headEnd)), m_answer.sliced(headEnd + 4));
    }

    void passAnswer(const HttpHead& head, const QByteArray& body)
    {
        const auto is = [this](Fault::Kind kind) { return m_fault && m_fault->kind == kind; };
        if (m_fault && is(Fault::Kind::ReplaceAnswer)) {
            answerHere(*m_fault);
            return;
        }
        if (is(Fault::Kind::Delay)) {
            m_fault.reset();
            m_state.heldAnswers.append([self = QPointer(this), head, body] {
                if (self)
                    self->passAnswer(head, body);
            });
            return;
        }
        if (!is(Fault::Kind::LoseAnswer)) {
            sendHead(head);
            sendBody(m_fault ? body.first(body.size() / 2) : body);
        }
        if (is(Fault::Kind::LoseAnswer) || is(Fault::Kind::CutAnswer))
            m_client->disconnectFromHost();
        else
            endBody();
    }

    void answerHere(const Fault& fault)
    {
        sendHead({{"HTTP/1.1", QByteArray::number(fault.code), "Injected"},
                  fault.headers + QByteArrayList{"Content-Type: " + fault.contentType}});
        sendBody(fault.body);
        endBody();
    }

    void sendHead(HttpHead head)
    {
        const QDateTime now = QDateTime::currentDateTimeUtc().addMSecs(m_state.skew.count());
        head.first[0] = "HTTP/1.1";
        head.remove({"connection", "content-length", "transfer-encoding", "date"});
        head.headers += {"Transfer-Encoding: chunked", "Date: " + now.toString(Qt::RFC2822Date).toLatin1()};
        m_client->write(head.bytes());
    }

    void sendBody(const QByteArray& bytes)
    {
        const qsizetype size = m_state.fragment > 0 ? m_state.fragment : bytes.size();
        for (qsizetype at = 0; at < bytes.size() && m_client->isValid(); at += size) {
            const QByteArray piece = bytes.mid(at, size);
            m_client->write(QByteArray::number(piece.size(), 16) + "\r\n" + piece + "\r\n");
            m_client->flush();
        }
    }

    void endBody() { m_client->write("0\r\n\r\n"); }

    void dropUpstream()
    {
        if (!m_upstream)
            return;
        m_upstream->disconnect(this);
        std::exchange(m_upstream, nullptr)->deleteLater();
    }

    QSslSocket* m_client;
    FaultProxy::State& m_state;
    QSslSocket* m_upstream = nullptr;
    QSslSocket* m_idleUpstream = nullptr;
    QByteArray m_request;
    QString m_line;
    QByteArray m_answer;
    std::optional<Fault> m_fault;
    bool m_watch = false;
    bool m_streaming = false;
};

QList<ProxiedConnection*> openWatchesOf(const LoopbackServer& server,
                                        bool (ProxiedConnection::*counts)() const = &ProxiedConnection::isOpenWatch)
{
    QList<ProxiedConnection*> watches;
    for (const QSslSocket* socket : server.sockets()) {
        for (QObject* child : socket->children()) {
            if (auto* connection = dynamic_cast<ProxiedConnection*>(child); connection && (connection->*counts)())
                watches.append(connection);
        }
    }
    return watches;
}

} // namespace

Fault Fault::status(int code, const QString& message)
{
    const QJsonObject status{{u"kind"_s, u"Status"_s},
                             {u"apiVersion"_s, u"v1"_s},
                             {u"status"_s, u"Failure"_s},
                             {u"message"_s, message},
                             {u"code"_s, code}};
    return {.code = code, .body = QJsonDocument(status).toJson(QJsonDocument::Compact)};
}

Fault Fault::throttle(int retryAfterSeconds)
{
    Fault fault = status(429, u"Too many requests, please try again later."_s);
    fault.headers = {"Retry-After: " + QByteArray::number(retryAfterSeconds)};
    return fault;
}

Fault Fault::webPage(int code)
{
    return {.code = code, .body = "<html><body><h1>Gateway says no</h1></body></html>", .contentType = "text/html"};
}

FaultProxy::FaultProxy(Options options)
    : m_state(std::make_shared<State>(State{std::move(options)}))
    , m_server([this](QSslSocket* client) { new ProxiedConnection(client, *m_state); })
{
}

QString FaultProxy::url() const
{
    const Options& options = m_state->options;
    return u"%1://127.0.0.1:%2"_s.arg(options.certificate.isEmpty() ? u"http"_s : u"https"_s).arg(port())
        + QString::fromUtf8(options.prefix);
}

void FaultProxy::inject(const QString& pattern, const Fault& fault, int times)
{
    m_server.run([&] {
        m_state->injections.removeIf([](const State::Injection& injection) { return injection.times == 0; });
        m_state->injections.append({QRegularExpression(pattern), fault, times});
    });
}

int FaultProxy::pendingFaults() const
{
    int count = 0;
    m_server.run([&] {
        for (const State::Injection& injection : std::as_const(m_state->injections))
            count += std::max(injection.times, 0);
    });
    return count;
}

void FaultProxy::clearFaults()
{
    m_server.run([this] { m_state->injections.clear(); });
}

int FaultProxy::breakWatches(WatchFault fault, const QString& pattern)
{
    int count = 0;
    m_server.run([&] {
        for (ProxiedConnection* watch : openWatchesOf(m_server)) {
            if (!watch->line().contains(QRegularExpression(pattern)))
                continue;
            watch->breakWatch(fault);
            ++count;
        }
    });
    return count;
}

int FaultProxy::openWatches() const
{
    int count = 0;
    m_server.run([&] { count = int(openWatchesOf(m_server).size()); });
    return count;
}

void FaultProxy::limitWatches(int most, const Fault& refusal)
{
    m_server.run([&] {
        m_state->refuseWatch = [this, most, refusal] {
            const bool full = openWatchesOf(m_server, &ProxiedConnection::holdsWatch).size() >= most;
            return full ? std::optional(refusal) : std::nullopt;
        };
    });
}

void FaultProxy::fragment(int bytes)
{
    m_server.run([&] { m_state->fragment = bytes; });
}

void FaultProxy::limitPages(int objects)
{
    m_server.run([&] { m_state->pageSize = objects; });
}

void FaultProxy::forgetRequests()
{
    m_server.run([this] { m_state->requests.clear(); });
}

void FaultProxy::addLatency(std::chrono::milliseconds latency)
{
    m_server.run([&] { m_state->latency = latency; });
}

int FaultProxy::heldAnswers() const
{
    int count = 0;
    m_server.run([&] { count = int(m_state->heldAnswers.size()); });
    return count;
}

void FaultProxy::releaseAnswers()
{
    m_server.run([this] {
        for (const auto& pass : std::exchange(m_state->heldAnswers, {}))
            pass();
    });
}

void FaultProxy::skewClock(std::chrono::milliseconds offset)
{
    m_server.run([&] { m_state->skew = offset; });
}

QByteArray FaultProxy::acceptedEncoding() const
{
    QByteArray encoding;
    m_server.run([&] { encoding = m_state->acceptedEncoding; });
    return encoding;
}

QStringList FaultProxy::requests(const QString& pattern) const
{
    QStringList matching;
    m_server.run([&] { matching = m_state->requests.filter(QRegularExpression(pattern)); });
    return matching;
}

} // namespace tidewatch::sandbox
