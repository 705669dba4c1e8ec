#pragma once

#include "core/actions/rights_reviewer.h"
#include "core/mirror/mirror.h"
#include "core/mirror/survey.h"
#include "core/session/origin.h"
#include "core/session/session.h"
#include "core/sources/asker.h"

namespace tidewatch {

/// All that talks to one API server.
class LiveCluster {
public:
    LiveCluster(const kube::Endpoint& endpoint, const SessionOptions& options, const WriteGate& gate);

    kube::Client client;
    Mirror mirror;
    Survey survey;
    Asker asker;
    RightsReviewer reviewer;
};

/// A cluster, as a kubeconfig names it.
class ClusterOrigin : public Origin {
public:
    ClusterOrigin(SessionOptions options, WriteGate& gate, QObject* parent);
    ~ClusterOrigin() override;

    void start() override;
    Connection catchUp() override;
    Store* store() override { return m_loaded ? &m_live->mirror.store() : nullptr; }
    PartReports outline(Time now) override;
    void want(const QString& owner, const QList<Question>& questions) override;
    void wantSurveys(const QString& ns, const QList<Kind>& kinds) override { m_live->survey.want(ns, kinds); }
    bool answerAtOnce() override { return std::exchange(m_sharedAnswers, false); }
    int unanswered() const override;
    Result<kube::CallPtr> readObject(const ObjectRef& object, const Deliver<QJsonObject>& reply) override;
    Result<kube::CallPtr> readEvents(const ObjectRef& object, const Deliver<EventList>& reply) override;
    Result<LiveCluster*> live() override { return m_live ? Result<LiveCluster*>(m_live.get()) : m_configError; }
    void rereadMarks() override;

private:
    void changed();
    Connection describeConnection() const;

    SessionOptions m_options;
    WriteGate& m_gate;
    ClusterIdentity m_identity;
    Error m_configError{.kind = Error::Kind::Network, .detail = u"Not connected."_s};
    std::unique_ptr<LiveCluster> m_live;
    std::optional<PartReports> m_outline;
    bool m_loaded = false;
    bool m_sharedAnswers = false;
};

} // namespace tidewatch
