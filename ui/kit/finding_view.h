#pragma once

#include "ui/kit/page_host.h"

#include <QWidget>

class QBoxLayout;
class QScrollArea;

namespace tidewatch {

class ActionBar;
class Badge;
class Button;
class Label;

/// What a detail pane says of one object, whether or not there is a finding.
struct Explanation {
    ObjectRef object;
    Tone tone = Tone::Neutral;
    QString badge;    ///< a word or two: "Healthy"
    QString sentence; ///< what is wrong, or that nothing is
    QStringList evidence;
    QString advice;
    QList<ObjectRef> related;
    QList<Offer> offers;
    std::optional<Finding> finding;

    static Explanation of(const Finding& finding);
};

/// The detail pane of a page: one sentence, the page's picture, the evidence, the advice, links and the fixes.
class FindingView : public QWidget {
    Q_OBJECT
public:
    enum class Placement {
        Above,  ///< the picture takes the whole width: a diff, a graph, a topology
        Beside, ///< it takes the left, and the words the right: a checklist, size bars
    };

    explicit FindingView(PageHost& host, QWidget* parent = nullptr);

    /// The pane scrolls, so the picture needs a minimum height or a height for its width. Hide it to leave it out.
    void setPicture(QWidget* picture, Placement placement = Placement::Above);
    /// At the end, across the whole width: events, say.
    void addBelow(QWidget* widget);
    /// In the action bar, at the left.
    void addTool(QWidget* tool);

    /// Cheap when nothing has changed. The scroll position stays for as long as the object is the same.
    void present(const Explanation& explanation);
    void present(const Finding& finding) { present(Explanation::of(finding)); }
    const Explanation& presented() const { return m_shown; }
    /// Whether the object in sight has that fix, and its button is enabled.
    bool allows(Action action) const { return m_allowed.contains(action); }

private:
    void showOffers();
    void rebuildWords();
    QWidget* makeLinks();

    PageHost& m_host;
    Explanation m_shown;
    QList<Action> m_allowed;

    Badge* m_badge;
    Label* m_object;
    Label* m_sentence;
    Button* m_copy;
    QScrollArea* m_scroll;
    QBoxLayout* m_lines;
    QBoxLayout* m_middle; ///< the picture and the words
    QBoxLayout* m_words;
    ActionBar* m_actions;
};

} // namespace tidewatch
