#pragma once

#include "tests/sandbox/api.h"
#include "tests/sandbox/backends/pd_state.h"

#include <QMap>
#include <QUrl>

#include <mutex>
#include <optional>

namespace tidewatch::sandbox {

inline constexpr qint64 gibibyte = qint64(1) << 30;

enum class Backend { Kubelet, Pd, Prometheus };

enum class Misbehaviour {
    None,
    Hang,         ///< takes the request, and never answers
    Refuse,       ///< cannot be reached
    Huge,         ///< 200, and a gibibyte that starts as the right answer does
    Malformed,    ///< 200, and the first half of the right answer
    Unauthorized, ///< a 401 of its own
};

struct ContainerLog {
    QByteArray current = {};
    QByteArray previous = {}; ///< of the container in `lastState`
    QString container = {};   ///< empty for each of the pod's
};

struct VolumeUse {
    qint64 usedBytes = 0;    ///< at the moment that it is set
    qint64 growthPerDay = 0; ///< before that moment, and after it
    qint64 sawTooth = 0;     ///< Prometheus sees up to this much more, which a compaction frees every six hours
    std::chrono::seconds history = std::chrono::days(7);      ///< how far back Prometheus knows it
    std::function<qint64(std::chrono::seconds)> usedAgo = {}; ///< any other past, for Prometheus
    qint64 capacityBytes = 0;                                 ///< of the file system, unless it is the claim's
    double inodesUsed = 0.01;                                 ///< as a share
    bool isReported = true;                                   ///< whether the driver tells the kubelet
};

/// A claim's file system over time.
struct Disk {
    VolumeUse use;
    QDateTime setAt;
    QMap<QDateTime, qint64> capacities; ///< by when each was first seen

    qint64 capacityAt(const QDateTime& time) const;
    qint64 usedAt(const QDateTime& time) const;
};

/// The kubelets, PDs and Prometheus servers that the API server finds behind its egress tunnel. Any thread may use it.
///
/// Until told otherwise they agree with the objects on the server: each mounted claim is 30% used and steady, PD knows
/// what its operator's status says, and nothing answers on a node that is not Ready.
class Backends {
public:
    explicit Backends(Api api);

    void setLog(const QString& ns, const QString& pod, const ContainerLog& log);
    /// The kubelet, PD and Prometheus all report it.
    void setUse(const QString& ns, const QString& claim, const VolumeUse& use);
    /// Changes what each PD in the namespace knows, in place of any earlier edit. It runs for each request, on the
    /// tunnel's thread.
    void editPd(const QString& ns, const std::function<void(PdState&)>& edit);
    /// `where` is a kubelet's node, or the namespace of a PD or Prometheus. Empty means everywhere.
    void misbehave(Backend backend, Misbehaviour how, const QString& where = {});
    /// Gives this answer at every path that contains `path`.
    void answerWith(Backend backend, const QString& path, const HttpAnswer& answer);
    /// Ends every misbehaviour and `answerWith`, and forgets the requests.
    void reset();
    /// Such as `GET kubelet node-0 /stats/summary` and `GET pd shop /pd/api/v1/stores?state=2`, oldest first.
    QStringList requests() const;

    /// From now on, PD is whatever listens at its pod's host name. For a private network only.
    void relayToPd();

    // For the tunnel.
    struct Route {
        Backend backend;
        QString where;
        Manifest object; ///< the node or the pod
        Misbehaviour misbehaviour = Misbehaviour::None;
    };
    /// Who listens at `IP:PORT`, if anyone does.
    std::optional<Route> routeTo(const QString& address) const;
    HttpAnswer answer(const Route& route, const QByteArray& verb, const QUrl& url);

    // For the three backends.
    const Api& api() const { return m_api; }
    std::optional<ContainerLog> logOf(const Manifest& pod, const QString& container) const;
    Disk diskOf(const Manifest& claim);

private:
    HttpAnswer answerFromPd(const Manifest& pod, const QUrl& url);

    const Api m_api;
    mutable std::mutex m_mutex;
    QMap<QString, ContainerLog> m_logs; ///< by `namespace/pod/container`
    QMap<QString, Disk> m_disks;        ///< by `namespace/claim`
    QMap<QString, std::function<void(PdState&)>> m_pdEdits;
    QMap<Backend, QMap<QString, Misbehaviour>> m_misbehaviours;
    QMap<Backend, QMap<QString, HttpAnswer>> m_fixedAnswers;
    QStringList m_requests;
    bool m_relaysToPd = false;
};

} // namespace tidewatch::sandbox
