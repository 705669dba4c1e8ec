#include "core/session/session.h"

#include "core/actions/executor.h"
#include "core/base/futures.h"
#include "core/replay/player.h"
#include "core/session/cluster_origin.h"
#include "core/session/engine.h"
#include "core/session/engine_link.h"

#include <QFileInfo>
#include <QPointer>
#include <QUrl>

namespace tidewatch {
namespace {

// These two call `use` on the engine's thread, if its origin has what that needs.

void withCluster(Engine* engine, std::function<void(LiveCluster&)> use)
{
    QMetaObject::invokeMethod(engine, [engine, use = std::move(use)] {
        if (const Result<LiveCluster*> cluster = engine->origin().live())
            use(**cluster);
    });
}

void withPlayer(Engine* engine, std::function<void(replay::Player&)> use)
{
    QMetaObject::invokeMethod(engine, [engine, use = std::move(use)] {
        if (replay::Player* player = engine->origin().player())
            use(*player);
        engine->reconsider();
    });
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
    , m_engine(new Engine(m_options))
    , m_link(std::make_unique<EngineLink>(*m_engine))
{
    const Origin* origin = &m_engine->origin();
    connect(m_engine, &Engine::published, this, &Session::received);
    connect(origin, &Origin::loginOutput, this, &Session::loginOutput);
    connect(origin, &Origin::loginFinished, this, &Session::loginFinished);
    connect(origin, &Origin::otherResourceRefused, this, &Session::otherResourceRefused);
    m_thread.setObjectName(u"engine"_s);
    m_engine->moveToThread(&m_thread);
    connect(&m_thread, &QThread::started, m_engine, &Engine::start);
    connect(&m_thread, &QThread::finished, m_engine, &QObject::deleteLater);
    m_thread.start();
}

Session::~Session()
{
    for (const RunningFix& fix : m_fixes)
        fix.executor->control().cancel();
    for (const RunningFix& fix : m_fixes)
        fix.thread->wait();
    m_thread.requestInterruption(); // it may be reading a long file
    m_thread.quit();
    m_thread.wait();
}

void Session::received(const State& state, const QStringList& changedParts, quint64 serial)
{
    State former = std::exchange(m_state, state);
    m_state.unanswered += serial == m_serial ? 0 : 1;
    const QPointer<Session> alive(this);
    emit updated(changedParts);
    // Freeing the reports of a large estate takes longer than a frame.
    if (alive)
        QMetaObject::invokeMethod(m_engine, [former = std::move(former)] {});
}

void Session::startFix(const std::shared_ptr<Executor>& executor)
{
    std::erase_if(m_fixes, [](const RunningFix& fix) { return fix.thread->isFinished(); });
    m_fixes.push_back(
        {executor, std::unique_ptr<QThread>(QThread::create([running = executor.get()] { running->run(); }))});
    m_fixes.back().thread->start();
}

void Session::cancelLogin()
{
    withCluster(m_engine, [](LiveCluster& cluster) { cluster.client.cancelLogin(); });
}

void Session::retryLogin()
{
    withCluster(m_engine, [](LiveCluster& cluster) { cluster.client.retryLogin(); });
}

void Session::setReadOnly(bool readOnly)
{
    if (std::exchange(m_options.readOnly, readOnly) == readOnly)
        return;
    m_engine->gate().setReadOnly(readOnly);
    QMetaObject::invokeMethod(m_engine, &Engine::reconsider);
    emit readOnlyChanged(readOnly);
}

void Session::setRuleSettings(const RuleSettings& settings)
{
    m_options.rules = settings;
    QMetaObject::invokeMethod(m_engine, [engine = m_engine, settings] { engine->setRuleSettings(settings); });
}

void Session::setOtherResources(const QStringList& names)
{
    m_options.otherResources = names;
    withCluster(m_engine, [names](LiveCluster& cluster) { cluster.mirror.setOtherResources(names); });
}

void Session::seek(Time position)
{
    withPlayer(m_engine, [position](replay::Player& player) { player.seek(position); });
}

void Session::play(int speed)
{
    withPlayer(m_engine, [speed](replay::Player& player) { player.play(speed); });
}

void Session::lookAt(QObject* viewer, const QList<ObjectRef>& objects)
{
    if (std::exchange(interestOf(viewer).objects, objects) != objects)
        passOnInterest();
}

void Session::ask(QObject* viewer, const QList<Question>& questions)
{
    const QList<Question> former = std::exchange(interestOf(viewer).questions, questions);
    if (!std::ranges::equal(former, questions, {}, &Question::key, &Question::key))
        passOnInterest();
}

Interest& Session::interestOf(QObject* viewer)
{
    if (!m_interests.contains(viewer)) {
        // The context is a member, so that a viewer that is this session's child finds the connection gone.
        connect(viewer, &QObject::destroyed, &m_thread, [this, viewer] {
            m_interests.remove(viewer);
            passOnInterest();
        });
    }
    return m_interests[viewer];
}

void Session::passOnInterest()
{
    Interest all;
    for (const Interest& interest : std::as_const(m_interests)) {
        all.objects += interest.objects;
        all.questions += interest.questions;
    }
    ++m_state.unanswered;
    QMetaObject::invokeMethod(m_engine,
                              [engine = m_engine, all, serial = ++m_serial] { engine->setInterest(all, serial); });
}

void Session::readObject(const ObjectRef& object, QObject* receiver, std::function<void(Result<QJsonObject>)> done)
{
    const auto read = [object](Origin& origin, const auto& deliver) { return origin.readObject(object, deliver); };
    whenDone(m_engine->request<QJsonObject>(read), receiver, std::move(done));
}

void Session::readEvents(const ObjectRef& object, QObject* receiver, std::function<void(Result<EventList>)> done)
{
    const auto read = [object](Origin& origin, const auto& deliver) { return origin.readEvents(object, deliver); };
    whenDone(m_engine->request<EventList>(read), receiver, std::move(done));
}

} // namespace tidewatch
