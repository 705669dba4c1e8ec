#include "ui/churn/churn_graph.h"

#include "ui/widgets/theme.h"
#include "ui/widgets/time_axis.h"

#include <QHelpEvent>
#include <QKeyEvent>
#include <QToolTip>

namespace tidewatch {
namespace {

constexpr int laneHeight = 44;
constexpr int laneNamesWidth = 190;
constexpr int graphTop = 18;
constexpr int axisHeight = 22;

} // namespace

ChurnGraph::ChurnGraph()
{
    setObjectName("graph");
    setAccessibleName(u"Changes over time"_s);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
}

void ChurnGraph::present(const std::shared_ptr<const ChurnDetail>& detail, const QList<Time>& fixes, Time now)
{
    if (!m_detail || m_detail->history->object != detail->history->object) {
        m_zoomed.reset();
        m_pickedVersion.clear();
    }
    if (m_detail != detail)
        m_hovered.reset();
    m_detail = detail;
    m_fixes = fixes;
    m_now = now;
    setFixedHeight(graphTop + int(std::max<qsizetype>(2, detail->writers.size())) * laneHeight + axisHeight);
    update();
}

void ChurnGraph::setPast(const timeline::Excerpt& past)
{
    m_past = past;
    update();
}

qsizetype ChurnGraph::currentChange() const
{
    const auto picked = std::ranges::find(changes(), m_pickedVersion, &Change::resourceVersion);
    return (picked == changes().end() ? changes().end() - 1 : picked) - changes().begin();
}

ChurnGraph::Span ChurnGraph::span() const
{
    if (m_zoomed)
        return *m_zoomed;
    // Enough for the last two dozen changes to stand apart, and to show how long it has been quiet since.
    constexpr qsizetype changesInSight = 24;
    const Duration age = m_now - changes().at(std::max<qsizetype>(0, changes().size() - changesInSight)).seen;
    Duration length = 30s;
    while (length < age)
        length *= 2;
    // A young watch fills the graph from the left, instead of leaving most of it unwatched.
    const Duration margin = length / 50;
    const Time known = std::min(m_detail->coverage.watchedSince.value_or(Time()), m_past.keptSince.value_or(m_now));
    const Time from = std::max(m_now - length, known - margin);
    return {from, from + length + margin};
}

QRectF ChurnGraph::plot() const
{
    return QRectF(rect()).adjusted(laneNamesWidth, graphTop, -1, -axisHeight);
}

double ChurnGraph::xOf(Time time) const
{
    const Span shown = span();
    return plot().left() + plot().width() * double((time - shown.from).count()) / double(shown.length().count());
}

QPointF ChurnGraph::positionOf(qsizetype change) const
{
    const double lane = plot().height() / double(m_detail->writers.size());
    return {xOf(changes().at(change).seen), plot().top() + lane * (m_detail->writerOfChange.at(change) + 0.5)};
}

std::optional<qsizetype> ChurnGraph::changeAt(const QPointF& position) const
{
    std::optional<qsizetype> nearest;
    double shortest = laneHeight / 2.0;
    for (qsizetype change = 0; m_detail && plot().contains(position) && change < changes().size(); ++change) {
        if (const double distance = QLineF(position, positionOf(change)).length(); distance < shortest) {
            shortest = distance;
            nearest = change;
        }
    }
    return nearest;
}

void ChurnGraph::pick(qsizetype change)
{
    const Change& picked = changes().at(change);
    m_pickedVersion = picked.resourceVersion;
    if (const Span shown = span(); picked.seen < shown.from || picked.seen > shown.until)
        m_zoomed = Span{picked.seen - shown.length() / 2, picked.seen + shown.length() / 2};
    update();
    emit currentChangeMoved();
}

void ChurnGraph::step(int count)
{
    pick(std::clamp<qsizetype>(currentChange() + count, 0, changes().size() - 1));
}

void ChurnGraph::zoom(double factor)
{
    step(0);
    const Time centre = changes().at(currentChange()).seen;
    const Duration half = span().length() / 2;
    m_zoomed = Span{centre - half, centre + half};
    zoomAround(centre, factor);
}

void ChurnGraph::zoomAround(Time anchor, double factor)
{
    const Span shown = span();
    const Duration length = std::clamp<Duration>(std::chrono::round<Duration>(shown.length() / factor), 20ms, 24h);
    const Time from = anchor - (anchor - shown.from) * length.count() / shown.length().count();
    m_zoomed = Span{from, from + length};
    update();
}

void ChurnGraph::follow()
{
    m_zoomed.reset();
    m_pickedVersion.clear();
    update();
    emit currentChangeMoved();
}

bool ChurnGraph::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QStringList lines;
    if (const std::optional<qsizetype> place = changeAt(help->pos())) {
        const Change& change = changes().at(*place);
        lines << clockTime(change.seen, true) + "  " + m_detail->writers.at(m_detail->writerOfChange.at(*place)).name;
        for (const FieldChange& field : change.fields.mid(0, 4))
            lines << field.path;
    }
    QToolTip::showText(help->globalPos(), lines.isEmpty() ? QString() : plainToolTip(lines.join(u'\n')), this);
    return true;
}

void ChurnGraph::mouseMoveEvent(QMouseEvent* event)
{
    m_hovered = changeAt(event->position());
    setCursor(m_hovered ? Qt::PointingHandCursor : Qt::ArrowCursor);
    update();
}

void ChurnGraph::mousePressEvent(QMouseEvent* event)
{
    if (const std::optional<qsizetype> change = changeAt(event->position()))
        pick(*change);
}

void ChurnGraph::leaveEvent(QEvent*)
{
    m_hovered.reset();
    update();
}

void ChurnGraph::wheelEvent(QWheelEvent* event)
{
    // Until the graph is clicked, the wheel scrolls the pane around it.
    if (!m_detail || !(hasFocus() || event->modifiers() & Qt::ControlModifier))
        return event->ignore();
    const double share = (event->position().x() - plot().left()) / plot().width();
    constexpr double notch = 120;
    zoomAround(span().from + std::chrono::round<Duration>(span().length() * std::clamp(share, 0.0, 1.0)),
               std::pow(1.5, event->angleDelta().y() / notch));
}

void ChurnGraph::keyPressEvent(QKeyEvent* event)
{
    switch (m_detail ? event->key() : 0) {
    case Qt::Key_Left: return step(-1);
    case Qt::Key_Right: return step(1);
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(zoomStep);
    case Qt::Key_Minus: return zoom(1 / zoomStep);
    case Qt::Key_End: return follow();
    default: QWidget::keyPressEvent(event);
    }
}

} // namespace tidewatch
