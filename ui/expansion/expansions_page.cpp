#include "ui/expansion/expansions_page.h"

#include "core/mirror/records/event.h"
#include "core/session/session.h"
#include "core/sources/notes.h"
#include "ui/expansion/size_picture.h"
#include "ui/expansion/use_picture.h"
#include "ui/kit/finding_view.h"
#include "ui/widgets/glyphs.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"

namespace tidewatch {
namespace {

constexpr qsizetype mostClaimEvents = 6;

Explanation explainVolumeRow(const VolumeRow& row)
{
    Explanation explanation = row.finding ? Explanation::of(*row.finding) : Explanation{.object = row.object()};
    explanation.tone = row.state().tone;
    explanation.badge = row.state().text;
    if (!row.progress)
        return explanation;

    const expansion::ClaimProgress& progress = *row.progress;
    if (!row.finding) {
        const QString settled = u"PVC %1 has %2, and nothing asks for more."_s.arg(progress.claim.name,
                                                                                   progress.sizes.capacity.describe());
        explanation.sentence = progress.summary.isEmpty() ? settled : progress.summary;
        if (row.group->sizing)
            explanation.related = {row.group->sizing->owner};
    }
    // The operation has a box of its own, beside the sizes.
    if (row.finding && row.finding->rule == Rule::StuckExpansion && progress.operationLine)
        explanation.evidence.removeAt(*progress.operationLine);
    // As the only button under a stuck claim, it would read as the cure.
    const bool misleads = explanation.offers.isEmpty() && progress.stage != expansion::Stage::Done;
    if (progress.inService && !misleads && !(row.finding && row.finding->offers(Action::SetSize)))
        explanation.offers.append({u"Set a new size"_s, {Action::SetSize, progress.claim}});
    return explanation;
}

void paintUseCell(QPainter& painter, const QRect& box, const VolumeRow& row, const Cell& cell)
{
    constexpr int barWidth = 96;
    const expansion::Sizes& sizes = row.progress->sizes;
    paintUseBar(painter, QRectF(box.left(), box.center().y() - 4, barWidth, 10), row.outlook, sizes.capacity,
                sizes.goal());
    const QString text = cell.note.isEmpty() ? cell.text : cell.text + ", " + cell.note;
    paintText(painter, box.adjusted(barWidth + space::small, 0, 0, 0), text, TextStyle::Body,
              row.outlook ? colors().text : colors().muted);
}

} // namespace

ExpansionsPage::ExpansionsPage(PageHost& host)
    : TablePage(view, host, {Rule::StuckExpansion, Rule::LeftoverHelper, Rule::DiskSpace})
    , m_rows(new KeyedModel(volumeTable(), this))
    , m_detail(new FindingView(host))
    , m_picture(new QWidget)
    , m_use(new UsePicture)
    , m_sizes(new SizePicture)
    , m_operation(new Notice)
    , m_events(vbox(space::small))
{
    m_operation->setObjectName("operation");
    vbox({m_use, m_sizes, m_operation, m_events}, space::large, m_picture);
    m_detail->setPicture(m_picture, FindingView::Placement::Beside);
    setUp({.model = m_rows,
           .detail = m_detail,
           .purpose = u"Which volume fills next, and why one has not grown"_s,
           .emptyTitle = u"No PVC is bound to a volume"_s,
           .emptyText = u"Bound PVCs show here with their sizes, by cluster and component."_s,
           .objectsIn = [](const PartReport& report) { return objectsOf(volumeTable(), volumeRows(report)); },
           .large = true});

    table()->setColumnPainter(useColumn, [this](QPainter& painter, const QRect& box, const QModelIndex& index) {
        if (const VolumeRow* row = m_rows->rowAt(index); row && row->progress)
            paintUseCell(painter, box, *row, RowModel::cellAt(index));
    });
    showCurrentEachSecond(); // "stuck for 20 s"
}

Picture ExpansionsPage::makePicture(PageHost& host)
{
    auto* sizes = new SizePicture;
    auto* use = new UsePicture;
    const auto draw = [&host, sizes, use](const Finding& finding, Explanation&) {
        const auto outlook = std::dynamic_pointer_cast<const disks::Outlook>(finding.detail);
        use->setVisible(outlook != nullptr);
        sizes->setVisible(!outlook);
        if (outlook) {
            use->present(outlook, host.state().now());
            return true;
        }
        const std::shared_ptr<const PartReport> report = host.state().parts.value(finding.object.ns);
        for (const VolumeRow& row :
             report&& finding.rule == Rule::StuckExpansion ? volumeRows(*report) : QList<VolumeRow>()) {
            if (row.progress && row.progress->claim == finding.object) {
                sizes->present(*row.progress, row.state().tone, host.state().now());
                return true;
            }
        }
        return false;
    };
    return {asWidget(vbox({use, sizes}, 0)), FindingView::Placement::Left, draw};
}

void ExpansionsPage::updatePart(const QString& part, const PartReport& report)
{
    m_rows->replacePart(part, volumeRows(report));
}

void ExpansionsPage::showCurrent()
{
    const VolumeRow* row = m_rows->rowAt(table()->currentIndex());
    Explanation explanation = row ? explainVolumeRow(*row) : Explanation();
    // Why its use is unknown.
    if (const State& state = host().state();
        row && row->progress && !row->outlook && !state.connection.playback && state.unanswered == 0)
        explanation.evidence += notesOn(state.questions.value(row->object().ns), state.snapshot);
    m_detail->present(explanation);
    m_picture->setVisible(row && row->progress);
    if (!row || !row->progress)
        return;
    lookAtVolumes();
    m_use->present(row->outlook, host().state().now());
    m_sizes->setVisible(row->progress->cause != expansion::Cause::Settled);
    m_sizes->present(*row->progress, row->state().tone, host().state().now());
    showOperation(row->group->operation);
    showEvents(row->object());
}

// More than the rows in sight, so that what fills first can come to the top. One claim stands for its database.
void ExpansionsPage::lookAtVolumes()
{
    constexpr qsizetype mostGroups = 60;
    QMap<QString, ObjectRef> claims;
    for (QModelIndex index = table()->indexAt({0, 0}); index.isValid() && claims.size() < mostGroups;
         index = table()->indexBelow(index)) {
        if (const VolumeRow* row = m_rows->rowAt(index); row && row->group) {
            const std::optional<Sizing>& sizing = row->group->sizing;
            const QString group
                = sizing && sizing->rollout != Sizing::Rollout::Never ? sizing->key() : row->object().name;
            claims.insert(row->object().ns + u'/' + group, row->object());
        }
    }
    if (Session* session = host().session(); session && isVisible())
        session->lookAt(this, claims.values());
}

void ExpansionsPage::hideEvent(QHideEvent* event)
{
    TablePage::hideEvent(event);
    if (Session* session = host().session())
        session->lookAt(this, {});
}

void ExpansionsPage::showOperation(const std::optional<SizeOperation>& operation)
{
    if (!operation)
        return m_operation->clear();
    const Tone ended = operation->succeeded ? Tone::Good : Tone::Neutral;
    m_operation->set(operation->running ? Tone::Busy : ended, operation->title(),
                     operation->describe(host().state().now()));
}

void ExpansionsPage::showEvents(const ObjectRef& claim)
{
    const QList<const Event*> events = eventsAbout(host().state().snapshot, claim).mid(0, mostClaimEvents);
    QStringList texts;
    for (const Event* event : events) {
        const Duration age = host().state().now() - event->lastSeen;
        const QString when = age < 1min ? u"just now"_s : describeDuration(age) + " ago";
        texts.append(u"%1, %2: %3"_s.arg(event->reason, when, event->message));
    }
    if (std::exchange(m_shownEvents, texts) == texts)
        return;

    clearLayout(m_events);
    if (!events.isEmpty())
        m_events->addWidget(sectionHeading(u"Events"_s));
    for (qsizetype index = 0; index < events.size(); ++index)
        m_events->addWidget(glyphLine(events[index]->warning ? Tone::Warning : Tone::Info, texts[index]));
}

} // namespace tidewatch
