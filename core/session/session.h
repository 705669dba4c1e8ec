#pragma once

#include "core/domain/state.h"
#include "core/kube/kubeconfig.h"
#include "core/kube/timings.h"
#include "core/rules/inquiry.h"

#include <QThread>

namespace tidewatch {

class Engine;
class EngineLink;
class Executor;
struct Event;
namespace replay {
class RecordingWriter;
}

struct SessionOptions {
    kube::ConnectionOptions connection;
    QStringList namespaces; ///< with none and without `allNamespaces`: the context's if it names one, else all
    bool allNamespaces = false;
    bool readOnly = false;
    bool watch = true;  ///< false lists once, and gives up on the first failure
    bool probes = true; ///< whether rules may have their questions put to the server
    Depth depth = Depth::Plain;
    std::optional<ServicePort> prometheus;
    RuleSettings rules;
    QStringList otherResources; ///< also watched, for churn: "configmaps", "widgets.example.com"; never Secrets
    FileOptions from;           ///< with any path, no kubeconfig is read and nothing is sent
    std::shared_ptr<replay::RecordingWriter> recording; ///< set by a Recorder
    kube::Timings timings;

    bool readsFiles() const { return !from.paths.isEmpty(); }
    /// The flags that make the plugin reach the same cluster. They never hold a token.
    QStringList commandFlags(const QString& context) const;
};

/// What those who look at a session want to know, beyond what the rules ask.
struct Interest {
    QList<ObjectRef> objects;
    QList<Question> questions;
};

/// The one facade that both programs hold: one context, followed on a thread of its own. Nothing here blocks.
class Session : public QObject {
    Q_OBJECT
public:
    explicit Session(SessionOptions options, QObject* parent = nullptr);
    /// Lets every fix finish its clean-up first.
    ~Session() override;

    const SessionOptions& options() const { return m_options; }
    const State& state() const { return m_state; }

    /// Stops a login plugin that is running. It runs again only after retryLogin().
    void cancelLogin();
    void retryLogin();

    /// Binds fixes that are already under way too.
    void setReadOnly(bool readOnly);
    void setRuleSettings(const RuleSettings& settings);
    void setOtherResources(const QStringList& names);

    /// For a recording. A speed of zero pauses, and playing from the end starts over.
    void seek(Time position);
    void play(int speed);

    /// Each replaces what `viewer` gave it before, and holds for as long as that lives. The answers enter the state's
    /// snapshot, and `unanswered` counts them from this call on.
    /// Databases, their parts, pods, claims or nodes: the kubelets, the database and Prometheus are asked about them.
    void lookAt(QObject* viewer, const QList<ObjectRef>& objects);
    void ask(QObject* viewer, const QList<Question>& questions);

    /// The callbacks run on this thread, unless `receiver` is gone by then. The object is for showing: its secrets are
    /// masked.
    void readObject(const ObjectRef& object, QObject* receiver, std::function<void(Result<QJsonObject>)> done);
    /// Newest first.
    void readEvents(const ObjectRef& object, QObject* receiver,
                    std::function<void(Result<QList<std::shared_ptr<const Event>>>)> done);

signals:
    /// A few times a second at most. A part in `changedParts` that is no longer in `state().parts` is gone.
    void updated(const QStringList& changedParts);
    void readOnlyChanged(bool readOnly);
    /// What a login plugin prints while it runs.
    void loginOutput(const QString& text);
    void loginFinished();
    /// A name given to setOtherResources() cannot be watched.
    void otherResourceRefused(const QString& name, const QString& reason);

private:
    friend class Fix;
    friend class FixRights;
    struct RunningFix {
        std::shared_ptr<Executor> executor;
        std::unique_ptr<QThread> thread;
    };

    void received(const State& state, const QStringList& changedParts, quint64 serial);
    Interest& interestOf(QObject* viewer);
    void passOnInterest();
    void startFix(const std::shared_ptr<Executor>& executor);

    SessionOptions m_options;
    State m_state;
    QHash<QObject*, Interest> m_interests;
    quint64 m_serial = 0;
    QThread m_thread;
    Engine* m_engine; ///< deleted on its own thread, as that ends
    std::unique_ptr<EngineLink> m_link;
    std::vector<RunningFix> m_fixes;
};

} // namespace tidewatch
