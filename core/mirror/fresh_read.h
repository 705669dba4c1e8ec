#pragma once

#include "core/mirror/facts.h"
#include "core/mirror/mirror.h"
#include "core/mirror/survey.h"

namespace tidewatch {

/// Lists everything anew, and sees to it that no list grows old while another is awaited. A list is as old as its
/// request. A slow one is kept current by a watch from its version; a quick one is also asked for again.
class FreshRead : public QObject {
public:
    using Done = std::function<void(Result<Facts>)>;

    /// The long lists of cluster-scoped kinds come from `session`, which must outlive this, and a new watch.
    FreshRead(kube::Client& client, const Mirror& session, const FactsWanted& wanted);

    /// Once the lists are in, this usually takes no request. `done` must not destroy this object.
    void askFacts(Done done);

private:
    void advance();
    bool surveyAgain();
    bool listAgain();
    Facts currentFacts() const;

    FactsWanted m_wanted;
    Mirror m_mirror;
    Survey m_survey;
    QTimer m_tick;
    kube::Stopwatch m_sinceSurvey;
    quint64 m_version = 0;

    Done m_done;
    int m_rounds = 0;
    bool m_maySurvey = false;
    bool m_isFirstAnswer = true;
};

} // namespace tidewatch
