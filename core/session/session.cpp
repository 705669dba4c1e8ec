#include "core/session/session.h"

#include "core/base/secrets.h"
#include "core/mirror/records/event.h"
#include "core/operators/catalogue.h"
#include "core/session/session_threads.h"

#include <QFileInfo>
#include <QJsonDocument>
#include <QPointer>
#include <QUrl>

namespace tidewatch {
namespace {

using EventList = QList<std::shared_ptr<const Event>>;

/// A function for the engine's thread, which hands a value to `receiver` on the session's.
template <typename T>
auto handingOver(Session* session, QObject* receiver, std::function<void(Result<T>)> done)
{
    return [session, guard = QPointer(receiver), done = std::move(done)](const Result<T>& value) {
        QMetaObject::invokeMethod(session, [guard, done, value] {
            if (guard)
                done(value);
        });
    };
}

/// Sends a GET and decodes its body on the engine's thread.
template <typename T>
void fetchFor(Session* session, Engine* engine, const kube::Request& request, Result<T> (*decode)(const QByteArray&),
              QObject* receiver, std::function<void(Result<T>)> done)
{
    const auto deliver
        = [decode, handOver = handingOver(session, receiver, std::move(done))](const Result<kube::Response>& response) {
              handOver(response ? decode(response->body) : response.error());
          };
    QMetaObject::invokeMethod(engine, [engine, request, deliver] { engine->get(request, deliver); });
}

Result<QJsonObject> decodeWholeObject(const QByteArray& body)
{
    const QJsonDocument document = QJsonDocument::fromJson(body);
    if (!document.isObject())
        return Error{.kind = Error::Kind::Server, .detail = u"The server's answer is not an object."_s};
    return masked(document.object());
}

Result<EventList> decodeEventList(const QByteArray& body)
{
    JsonParser parser;
    const Result<JsonView> list = parser.parse(body);
    if (!list)
        return list.error();
    EventList events = (*list)["items"].map([](const JsonView& item) {
        return std::static_pointer_cast<const Event>(decodeObject(*standardCatalogue().find({}, u"Event"_s), item));
    });
    std::ranges::stable_sort(events, std::greater(), &Event::lastSeen);
    return events;
}

Result<EventList> eventsInFile(const Snapshot& snapshot, const ObjectRef& object)
{
    if (!areEventsKnown(snapshot, object))
        return Error{
            .kind = Error::Kind::NotFound,
            .detail
            = u"Only the events of claims, and some warnings of pods and volumes, are read from a file, if it holds them."_s};
    EventList events;
    for (const Event* event : eventsAbout(snapshot, object))
        events.append(std::static_pointer_cast<const Event>(snapshot.find(*event->resource, event->ns, event->name)));
    return events;
}

} // namespace

QStringList SessionOptions::commandFlags(const QString& context) const
{
    QStringList flags;
    const auto add = [&flags](const char* flag, const QString& value) {
        if (!value.isEmpty())
            flags << QString::fromLatin1(flag) << value;
    };
    add("--kubeconfig", QFileInfo(connection.kubeconfig).absoluteFilePath());
    add("--context", context);
    add("--cluster", connection.cluster);
    add("--user", connection.user);
    add("--server", QUrl(connection.server).toString(QUrl::RemoveUserInfo));
    add("--as", connection.impersonate);
    add("--as-uid", connection.impersonateUid);
    for (const QString& group : connection.impersonateGroups)
        add("--as-group", group);
    if (rules.grace != RuleSettings().grace)
        add("--grace", formatDuration(rules.grace));
    if (rules.helmBaselines)
        flags << "--helm";
    return flags;
}

Session::Session(SessionOptions options, QObject* parent)
    : QObject(parent)
    , m_options(std::move(options))
    , m_threads(std::make_unique<Threads>(m_options))
{
    const Engine* engine = &m_threads->engine();
    connect(engine, &Engine::published, this, [this](const State& state, const QStringList& changedParts) {
        State former = std::exchange(m_state, state);
        Engine* owner = &m_threads->engine();
        const QPointer<Session> alive(this);
        emit updated(changedParts);
        // Freeing the reports of a large estate takes longer than a frame.
        if (alive)
            QMetaObject::invokeMethod(owner, [former = std::move(former)] {});
    });
    connect(engine, &Engine::loginOutput, this, &Session::loginOutput);
    connect(engine, &Engine::loginFinished, this, &Session::loginFinished);
    connect(engine, &Engine::otherResourceRefused, this, &Session::otherResourceRefused);
    m_threads->startEngine();
}

Session::~Session() = default;

void Session::cancelLogin()
{
    QMetaObject::invokeMethod(&m_threads->engine(), &Engine::cancelLogin);
}

void Session::retryLogin()
{
    QMetaObject::invokeMethod(&m_threads->engine(), &Engine::retryLogin);
}

void Session::setReadOnly(bool readOnly)
{
    if (std::exchange(m_options.readOnly, readOnly) == readOnly)
        return;
    m_threads->engine().gate().setReadOnly(readOnly);
    QMetaObject::invokeMethod(&m_threads->engine(), &Engine::reconsider);
    emit readOnlyChanged(readOnly);
}

void Session::setRuleSettings(const RuleSettings& settings)
{
    m_options.rules = settings;
    Engine* engine = &m_threads->engine();
    QMetaObject::invokeMethod(engine, [engine, settings] { engine->setRuleSettings(settings); });
}

void Session::setOtherResources(const QStringList& names)
{
    m_options.otherResources = names;
    Engine* engine = &m_threads->engine();
    QMetaObject::invokeMethod(engine, [engine, names] { engine->setOtherResources(names); });
}

void Session::seek(Time position)
{
    Engine* engine = &m_threads->engine();
    QMetaObject::invokeMethod(engine, [engine, position] { engine->seek(position); });
}

void Session::play(int speed)
{
    Engine* engine = &m_threads->engine();
    QMetaObject::invokeMethod(engine, [engine, speed] { engine->play(speed); });
}

void Session::readObject(const ObjectRef& object, QObject* receiver, std::function<void(Result<QJsonObject>)> done)
{
    if (m_options.readsFiles()) {
        Engine* engine = &m_threads->engine();
        QMetaObject::invokeMethod(engine, [engine, object, handOver = handingOver(this, receiver, std::move(done))] {
            const Result<QJsonObject> read = engine->readFromFile(object);
            handOver(read ? masked(*read) : read);
        });
        return;
    }
    const std::optional<kube::ApiResource> resource = m_state.snapshot.served(object.group, object.kind);
    const Result<QString> path = resource
        ? kube::objectPath(*resource, object.ns, object.name)
        : Error{.kind = Error::Kind::NotFound, .detail = u"The kind %1 is not watched."_s.arg(object.kind)};
    if (!path)
        return QTimer::singleShot(0, receiver, [done, path] { done(path.error()); });
    fetchFor(this, &m_threads->engine(), {.path = *path, .doing = "reading " + object.path()}, decodeWholeObject,
             receiver, std::move(done));
}

void Session::readEvents(const ObjectRef& object, QObject* receiver, std::function<void(Result<EventList>)> done)
{
    if (m_options.readsFiles())
        return QTimer::singleShot(0, receiver,
                                  [done, events = eventsInFile(m_state.snapshot, object)] { done(events); });
    const kube::Request request{.path = kube::collectionPath({{}, u"v1"_s, u"events"_s, u"Event"_s}, object.ns),
                                .query = {{u"fieldSelector"_s, "involvedObject.uid=" + object.uid}},
                                .doing = "listing the events of " + object.path()};
    fetchFor(this, &m_threads->engine(), request, decodeEventList, receiver, std::move(done));
}

} // namespace tidewatch
