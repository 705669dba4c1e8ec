#pragma once

#include "core/replay/player.h"
#include "core/session/origin.h"
#include "core/session/session.h"

namespace tidewatch {

/// A recording or dumps, in place of a cluster.
class FileOrigin : public Origin {
public:
    FileOrigin(const SessionOptions& options, QObject* parent);

    void start() override;
    Connection catchUp() override;
    Store* store() override { return m_player ? &(*m_player)->store() : nullptr; }
    void want(const QString& owner, const QList<Question>& questions) override;
    bool answerAtOnce() override;
    Result<kube::CallPtr> readObject(const ObjectRef& object, const Deliver<QJsonObject>& reply) override;
    Result<kube::CallPtr> readEvents(const ObjectRef& object, const Deliver<EventList>& reply) override;
    Result<LiveCluster*> live() override;
    replay::Player* player() override { return m_player ? m_player->get() : nullptr; }

private:
    FileOptions m_files;
    QStringList m_namespaces;
    Result<std::unique_ptr<replay::Player>> m_player;
    QHash<QString, QList<Question>> m_wanted;
};

} // namespace tidewatch
