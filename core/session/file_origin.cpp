#include "core/session/file_origin.h"

#include "core/base/secrets.h"
#include "core/mirror/records/event.h"
#include "core/operators/catalogue.h"

namespace tidewatch {

FileOrigin::FileOrigin(const SessionOptions& options, QObject* parent)
    : Origin(parent)
    , m_files(options.from)
    , m_namespaces(options.allNamespaces ? QStringList() : options.namespaces)
{
}

void FileOrigin::start()
{
    m_player = replay::Player::open(standardCatalogue(), m_files, m_namespaces);
}

Connection FileOrigin::catchUp()
{
    if (const Result<> read = m_player ? (*m_player)->catchUp() : Result<>(); !read)
        m_player = read.error();
    if (!m_player)
        return {.phase = Connection::Phase::Failed,
                .error = m_player.error(),
                .playback = Playback{.paths = m_files.paths}};
    if ((*m_player)->isPlaying())
        emit due(coalescingPeriod);
    return (*m_player)->connection();
}

void FileOrigin::want(const QString& owner, const QList<Question>& questions)
{
    m_wanted[owner] = questions;
}

bool FileOrigin::answerAtOnce()
{
    bool any = false;
    for (const QList<Question>& questions : std::as_const(m_wanted)) {
        for (const Question& question : questions)
            any |= (*m_player)->answer(question);
    }
    return any;
}

Result<kube::CallPtr> FileOrigin::readObject(const ObjectRef& object, const Deliver<QJsonObject>& reply)
{
    const Result<QJsonObject> read = m_player ? (*m_player)->readObject(object) : m_player.error();
    reply(read ? masked(*read) : read);
    return {};
}

Result<kube::CallPtr> FileOrigin::readEvents(const ObjectRef& object, const Deliver<EventList>& reply)
{
    const Snapshot snapshot = store() ? store()->snapshot() : Snapshot();
    if (!areEventsKnown(snapshot, object))
        return Error{
            .kind = Error::Kind::NotFound,
            .detail
            = u"Only the events of PVCs, and some warnings of pods and volumes, are read from a file, if it holds them."_s};
    EventList events;
    for (const Event* event : eventsAbout(snapshot, object))
        events.append(std::static_pointer_cast<const Event>(snapshot.find(*event->resource, event->ns, event->name)));
    reply(events);
    return {};
}

Result<LiveCluster*> FileOrigin::live()
{
    return Error{.kind = Error::Kind::Refused, .detail = whyFilesTakeNoActions()};
}

} // namespace tidewatch
