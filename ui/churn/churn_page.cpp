#include "ui/churn/churn_page.h"

#include "core/base/text.h"
#include "ui/churn/audit_panel.h"
#include "ui/churn/change_view.h"
#include "ui/churn/churn_graph.h"
#include "ui/kit/finding_view.h"
#include "ui/kit/journal_reader.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"

#include <QMenu>
#include <QPainter>

namespace tidewatch {
namespace {

const QString whatAWatchMisses
    = u"A watch sees only writes that change something. Empty and rejected writes are invisible here: open the API server's audit log in the Audit log tab to find those."_s;

Explanation explainChurn(const ChurnRow& row, Time now)
{
    const ChurnDetail& detail = *row.detail;
    Explanation explanation
        = row.finding ? Explanation::of(*row.finding) : Explanation{row.object(), row.tone(), row.state()};
    if (!row.finding) {
        const QString quietFor = describeDuration(std::max<Duration>(1s, now - detail.history->changes.last().seen));
        explanation.sentence
            = u"%1 seen, the last %2 ago."_s.arg(counted(detail.history->total, u"change"_s), quietFor);
        explanation.advice
            = detail.muted ? u"This object is muted, so its changes give no finding."_s : whatAWatchMisses;
    }
    if (!detail.coverage.outages.isEmpty())
        explanation.evidence << u"The watch was interrupted. Changes in the hatched spans were not counted."_s;
    return explanation;
}

/// The changes of the last two minutes, as bars over a base line.
void paintSparkline(QPainter& painter, const QRect& box, const ChurnRow& row, Time now)
{
    constexpr Duration bucket = 3s;
    constexpr int buckets = 40;
    std::array<int, buckets> counts{};
    // Buckets keep to the clock, so that bars slide along instead of changing shape.
    const qint64 newest = now.time_since_epoch() / bucket;
    for (const Change& change : row.detail->history->changes) {
        const qint64 age = std::max<qint64>(0, newest - change.seen.time_since_epoch() / bucket);
        if (age < buckets)
            ++counts[size_t(buckets - 1 - age)];
    }

    constexpr double height = 16;
    const double base = box.center().y() + height / 2;
    const double step = double(box.width()) / buckets;
    const int tallest = std::max(3, std::ranges::max(counts));
    painter.fillRect(QRectF(box.left(), base, box.width(), 1), colors().outline);
    for (int index = 0; index < buckets; ++index) {
        const double bar = height * counts[size_t(index)] / tallest;
        painter.fillRect(
            QRectF(qRound(box.left() + index * step), base - bar, std::max(1.0, std::floor(step) - 1), bar),
            row.finding ? colorOf(row.tone()) : colors().muted);
    }
}

} // namespace

ChurnPage::ChurnPage(PageHost& host)
    : TablePage(view, host, {Rule::WriteChurn, Rule::WastedWrites})
    , m_model(new KeyedModel<ChurnRow>(churnTable(), this))
    , m_detail(new FindingView(host))
    , m_graph(new ChurnGraph)
    , m_change(new ChangeView)
    , m_audit(new AuditPanel(host))
    , m_journal(new JournalReader(this))
{
    m_detail->setPicture(makeGraph());
    setUp({m_model,
           m_detail,
           {},
           u"Nothing has changed since the watch began"_s,
           whatAWatchMisses,
           [](const PartReport& report) { return objectsOf(churnTable(), churnRows(report)); },
           true});
    addTab(u"Live changes"_s, u"Audit log"_s, m_audit);
    table()->setColumnPainter(sparklineColumn, [this](QPainter& painter, const QRect& box, const QModelIndex& index) {
        if (const ChurnRow* row = m_model->rowAt(index))
            paintSparkline(painter, box, *row, this->host().state().now());
    });

    auto* mute = new Button("mute", u"Mute…"_s);
    connect(mute, &Button::clicked, this, [this, mute] {
        auto* menu = new QMenu(mute);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        fillMuteMenu(*menu);
        menu->popup(mute->mapToGlobal(QPoint(0, -menu->sizeHint().height())));
    });
    m_detail->addTool(mute);

    showCurrentEachSecond(); // that is how a line goes flat
}

QWidget* ChurnPage::makeGraph()
{
    const auto addTool
        = [this](const QString& name, const QString& text, const QString& purpose, const std::function<void()>& run) {
              auto* button = new Button(name, text, Button::Role::Quiet);
              button->setToolTip(purpose);
              button->setAccessibleName(purpose);
              connect(button, &Button::clicked, this, [this, run] {
                  run();
                  m_graph->setFocus();
              });
              m_change->addTool(button);
          };
    addTool("earlier", u"←"_s, u"Earlier change (Left)"_s, [this] { m_graph->step(-1); });
    addTool("later", u"→"_s, u"Later change (Right)"_s, [this] { m_graph->step(1); });
    addTool("zoom-in", u"+"_s, u"Zoom in (+)"_s, [this] { m_graph->zoom(ChurnGraph::zoomStep); });
    addTool("zoom-out", u"−"_s, u"Zoom out (-)"_s, [this] { m_graph->zoom(1 / ChurnGraph::zoomStep); });
    addTool("follow", u"Now"_s, u"Follow the present (End)"_s, [this] { m_graph->follow(); });
    connect(m_graph, &ChurnGraph::currentChangeMoved, this, &ChurnPage::showChange);

    return asWidget(vbox({m_graph, m_change}, space::tight));
}

Picture ChurnPage::makePicture(PageHost& host)
{
    auto* graph = new ChurnGraph;
    const auto draw = [this, &host, graph](const Finding& finding, Explanation&) {
        const auto detail = std::dynamic_pointer_cast<const ChurnDetail>(finding.detail);
        if (detail)
            graph->present(detail, fixesOf(finding.object), host.state().now());
        return detail != nullptr;
    };
    return {graph, FindingView::Placement::Above, draw};
}

void ChurnPage::chooseFiles()
{
    // From here on the tab is of use without a connection.
    m_hasAuditLog = true;
    emit changed();
    showTab(m_audit);
    m_audit->chooseFiles();
}

void ChurnPage::setFilter(const QString& text)
{
    TablePage::setFilter(text);
    m_audit->setFilter(text);
}

void ChurnPage::openFiles(const QStringList& paths)
{
    m_audit->openFiles(paths);
    m_hasAuditLog = !paths.isEmpty();
    if (isVisible() && m_hasAuditLog)
        showTab(m_audit);
    emit changed();
}

void ChurnPage::updatePart(const QString& part, const PartReport& report)
{
    m_model->replacePart(part, churnRows(report));
}

void ChurnPage::partsUpdated()
{
    const Snapshot& snapshot = host().state().snapshot;
    QStringList polled;
    for (const Resource* resource : snapshot.catalogue().resources()) {
        if (resource->need == Resource::Need::Required
            && snapshot.coverage(*resource, snapshot.scope().value(0)).polled)
            polled.append(resource->plural);
    }
    polled.removeDuplicates();
    setSummary(polled.isEmpty()
                   ? QString()
                   : u"Tidewatch cannot watch %1 here, so their changes are not counted"_s.arg(listed(polled, 3)));
}

void ChurnPage::showCurrent()
{
    const ChurnRow* row = currentRow();
    if (!row)
        return;
    const Time now = host().state().now();
    m_detail->present(explainChurn(*row, now));
    m_graph->present(row->detail, fixesOf(row->object()), now);
    m_past.read(row->object().uid, host().state(), timeline::lastDayOf(row->object(), false, now));
    m_graph->setPast(m_past.excerpt());
    showChange();
}

void ChurnPage::showChange()
{
    if (const ChurnRow* row = currentRow())
        m_change->present(*row->detail, m_graph->currentChange());
}

QList<Time> ChurnPage::fixesOf(const ObjectRef& object) const
{
    QList<Time> times;
    for (const JournalRun& run : m_journal->contents() ? m_journal->contents()->runs : QList<JournalRun>()) {
        const JournalStep first = run.steps.value(0);
        if (run.request.target.uid == object.uid && first.time && first.state != JournalStep::State::Rejected)
            times.append(*first.time);
    }
    return times;
}

void ChurnPage::fillMuteMenu(QMenu& menu)
{
    const ChurnRow* row = currentRow();
    if (!row)
        return;
    const ObjectRef object{.kind = row->object().kind, .ns = row->object().ns, .name = row->object().name};
    QStringList fields{QString()};
    for (const FieldChange& field : row->detail->history->changes.at(m_graph->currentChange()).fields)
        fields.append(field.path);
    for (const Mute& mute : host().settings().rules.mutes) {
        if (mute.object == object)
            fields.append(mute.field);
    }
    fields.removeDuplicates();

    for (const QString& field : std::as_const(fields)) {
        const Mute mute{object, field};
        QAction* item = menu.addAction(field.isEmpty() ? u"The whole object"_s : printable(field).replace(u'&', "&&"));
        item->setCheckable(true);
        item->setChecked(host().settings().rules.mutes.contains(mute));
        connect(item, &QAction::toggled, this, [this, mute](bool muted) { setMuted(mute, muted); });
    }
}

void ChurnPage::setMuted(const Mute& mute, bool muted)
{
    Settings settings = host().settings();
    settings.rules.mutes.removeAll(mute);
    if (muted)
        settings.rules.mutes.append(mute);
    host().changeSettings(settings);
}

} // namespace tidewatch
