#pragma once

#include "core/actions/rights.h"
#include "core/actions/write_gate.h"

#include <QTimer>

#include <map>

namespace tidewatch {

/// Asks the server which rights the user lacks, and remembers its answers for a while.
class RightsReviewer : public QObject {
public:
    enum class Answers {
        Fresh,
        Recent, ///< those of the last half minute will do
    };
    using Done = std::function<void(const QList<Right>& missing)>;

    RightsReviewer(kube::Client& client, const WriteGate& gate);

    /// Calls `done` once, within a few seconds. A right that could not be asked about is not missing.
    void findMissing(const QList<Right>& rights, Answers answers, const Done& done);

private:
    using Clock = std::chrono::steady_clock;
    struct Answer {
        bool denied = false;
        Clock::time_point time;
    };
    struct Search {
        QList<Right> open;
        Clock::time_point oldestAnswer;
        Done done;
        QList<Right> missing;
        kube::CallPtr call;
    };

    void advance(quint64 id);
    /// Empty if it has to be asked, which this then does.
    std::optional<bool> isDenied(const Right& right, quint64 id);
    void conclude(quint64 id);

    kube::Client& m_client;
    const WriteGate& m_gate;
    std::map<Right, Answer> m_answers;
    std::map<quint64, Search> m_searches;
    quint64 m_lastId = 0;
};

} // namespace tidewatch
