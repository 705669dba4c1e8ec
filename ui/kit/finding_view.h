#pragma once

#include "models/cell.h"
#include "ui/kit/page_host.h"

#include <QWidget>

#include <functional>

class QBoxLayout;
class QScrollArea;

namespace tidewatch {

class ActionBar;
class Badge;
class Button;
class Label;
struct RowAction;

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
    QList<ManualStep> steps;
    QString context; ///< set where rows of several contexts are in sight
    QString logTitle;
    QStringList log;
    QString linkedTitle;
    QList<Finding> linked; ///< its cause, or its effects
    QStringList shortlyBefore;

    static Explanation of(const Finding& finding);
};

/// The detail pane of a page: one sentence, the page's picture, the evidence, the advice, links and the fixes.
class FindingView : public QWidget {
    Q_OBJECT
public:
    enum class Placement {
        Above,  ///< the picture takes the whole width: a diff, a graph, a topology
        Beside, ///< it takes the left, and the words the right: a checklist, size bars
        Left,   ///< it shares the left with the evidence, and leaves the right to the steps
    };

    explicit FindingView(PageHost& host);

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
    /// What its buttons do.
    QList<RowAction> fixActions() const;

private:
    void showOffers();
    void rebuildWords();
    QStringList wordsShown() const;
    QWidget* makeNextSteps() const;
    QWidget* makeLinked();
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
    Placement m_placement = Placement::Above;
    QStringList m_words; ///< all that the columns say, so that they are rebuilt only when it changes
    QBoxLayout* m_columns;
    QWidget* m_left;
    QBoxLayout* m_leftWords;
    QBoxLayout* m_rightWords;
    ActionBar* m_actions;
};

/// What a page draws of a finding.
struct Picture {
    QWidget* widget = nullptr;
    FindingView::Placement placement = FindingView::Placement::Left;
    /// False if it has nothing to draw of this one. It takes out of the explanation what it shows itself.
    std::function<bool(const Finding& finding, Explanation& explanation)> draw;
};

} // namespace tidewatch
