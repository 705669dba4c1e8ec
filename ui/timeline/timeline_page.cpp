#include "ui/timeline/timeline_page.h"

#include "core/preferences/timeline_limits.h"
#include "models/journal_table.h"
#include "ui/kit/export_report.h"
#include "ui/kit/field_changes.h"
#include "ui/kit/finding_view.h"
#include "ui/kit/session_link.h"
#include "ui/timeline/lanes_view.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"
#include "ui/widgets/notice.h"

#include <QComboBox>
#include <QListView>

namespace tidewatch {
namespace {

using timeline::Entry;

constexpr qsizetype mostEntryRows = 500;

Explanation explainEntry(const Entry& entry)
{
    Explanation explanation{
        .object = entry.object, .tone = toneOf(entry), .badge = titleOf(entry), .sentence = entry.describe()};
    const QString span = u"%1 and %2"_s.arg(localTimeText(entry.start), localTimeText(entry.end));
    if (entry.withinGap)
        explanation.evidence.append(u"It happened at some moment between %1."_s.arg(span));
    else
        explanation.evidence.append(entry.end - entry.start < 1s ? u"At %1."_s.arg(localTimeText(entry.start))
                                                                 : u"Between %1."_s.arg(span));
    if (!entry.writer.isEmpty())
        explanation.evidence.append(
            (entry.type == Entry::Type::Event ? u"Reported by %1."_s : u"Written by %1."_s).arg(entry.writer));
    if (entry.type == Entry::Type::Gap)
        explanation.advice
            = u"What differed afterwards is entered at its end. A change that was made and undone within it left no trace."_s;
    if (!entry.database.name.isEmpty() && entry.database != entry.object)
        explanation.related = {entry.database};
    return explanation;
}

} // namespace

TimelinePage::TimelinePage(PageHost& host)
    : TablePage(view, host)
    , m_model(new KeyedModel(entryTable(), this))
    , m_detail(new FindingView(host))
    , m_fields(vbox(space::tight))
    , m_lanes(new LanesView)
    , m_problem(new Notice)
    , m_showAll(new Button("showAll", u"Show all"_s, Button::Role::Link))
    , m_export(new Button("exportDatabase", u"Export this database…"_s))
    , m_reach(new QComboBox)
{
    m_detail->setPicture(asWidget(m_fields));
    setUp({.model = m_model,
           .detail = m_detail,
           .purpose = u"What changed, and when"_s,
           .emptyTitle = u"Nothing is known of this time"_s,
           .emptyText = u"Changes, health, findings, warnings and fixes are kept here while Tidewatch watches."_s});
    m_showAll->hide();
    m_export->hide();
    m_reach->setObjectName("reach");
    m_reach->setAccessibleName(u"How far back"_s);
    m_reach->setView(new QListView);
    for (const auto& [title, hours] : {std::pair("Last hour", 1),
                                       {"Last 6 hours", 6},
                                       {"Last day", 24},
                                       {"Last week", 7 * 24},
                                       {"All that is kept", 3650 * 24}})
        m_reach->addItem(QString::fromLatin1(title), hours);
    m_reach->setCurrentIndex(2);
    m_lanes->hide();
    addTool(m_showAll);
    addTool(m_export);
    addTool(m_reach);
    addAboveTable(m_problem);
    addAboveTable(m_lanes);

    connect(&m_reader, &TimelineReader::changed, this, [this] {
        showLanes();
        showEntries();
        showProblem();
    });
    connect(m_reach, &QComboBox::currentIndexChanged, this, &TimelinePage::read);
    connect(m_export, &Button::clicked, this, &TimelinePage::exportSelected);
    connect(m_showAll, &Button::clicked, this, [this] { m_lanes->select(std::nullopt, {}); });
    connect(m_lanes, &LanesView::selectionChanged, this, &TimelinePage::showEntries);
    connect(m_lanes, &LanesView::entryPicked, this,
            [this](const QString& key) { table()->selectRow(m_model->indexOfKey(key)); });
}

void TimelinePage::refresh(const QStringList& changedParts)
{
    TablePage::refresh(changedParts);
    if (isVisible())
        read();
}

void TimelinePage::showEvent(QShowEvent* event)
{
    TablePage::showEvent(event);
    read();
}

// The table holds only the newest rows, so the filter has to come before it.
void TimelinePage::setFilter(const QString& text)
{
    m_filterText = text.trimmed();
    showLanes();
    showEntries();
}

Duration TimelinePage::reach() const
{
    return std::chrono::hours(m_reach->currentData().toInt());
}

void TimelinePage::read()
{
    const State& state = host().state();
    const QStringList scope = state.snapshot.scope();
    m_reader.read(m_reach->currentText() + scope.join(u','), state,
                  {.namespaces = scope, .since = state.now() - reach(), .now = state.now()});
    if (!m_reader.hasAnswer()) {
        showLanes();
        m_lanes->select(std::nullopt, {});
    }
}

void TimelinePage::showLanes()
{
    const Time now = host().state().now();
    timeline::Excerpt excerpt = m_reader.excerpt();
    // A young timeline fills the width.
    Time from = std::min(excerpt.keptSince.value_or(now), excerpt.entries.value(0, {.start = now}).start);
    from = std::max(now - reach(), std::min(from - (now - from) / 40, now - 1min));

    QList<std::shared_ptr<const ClusterSummary>> databases;
    for (const auto& report : host().state().parts)
        databases += report->clusters;
    const auto isFilteredOut
        = [this](const ObjectRef& database) { return !database.path().contains(m_filterText, Qt::CaseInsensitive); };
    if (!std::ranges::all_of(databases, isFilteredOut, &ClusterSummary::object)) {
        databases.removeIf([&](const auto& database) { return isFilteredOut(database->object); });
        excerpt.entries.removeIf(
            [&](const Entry& entry) { return entry.type != Entry::Type::Gap && isFilteredOut(entry.database); });
    }
    m_lanes->present(excerpt, databases, {from, now});
}

void TimelinePage::showEntries()
{
    const QString& database = m_lanes->database();
    const std::optional<Period>& period = m_lanes->period();
    QList<Entry> entries = m_reader.excerpt().entries;
    entries.removeIf([&](const Entry& entry) {
        const bool ofDatabase = database.isEmpty() || entry.database.path() == database
            || entry.namespaces.contains(database.section(u'/', 0, 0));
        const bool passesFilter = m_filterText.isEmpty()
            || QStringList{entry.database.path(), entry.object.name, entry.summary, entry.writer, titleOf(entry)}
                   .join(u' ')
                   .contains(m_filterText, Qt::CaseInsensitive);
        return !ofDatabase || !passesFilter || (period && !period->touches(entry));
    });
    m_model->replacePart({}, entries.mid(std::max<qsizetype>(0, entries.size() - mostEntryRows)));
    rowsChanged();

    QString summary = counted(entries.size(), u"entry"_s, u"entries"_s);
    if (entries.size() > mostEntryRows)
        summary.prepend(u"The newest %1 of "_s.arg(mostEntryRows));
    if (!database.isEmpty())
        summary += " of " + database;
    summary += period ? u", %1 to %2"_s.arg(localTimeText(period->from), localTimeText(period->until))
                      : u". Drag across the lanes to pick a period."_s;
    setSummary(summary);
    m_showAll->setVisible(period || !database.isEmpty());
    m_export->setVisible(!database.isEmpty());
}

void TimelinePage::exportSelected()
{
    m_exportProblem.reset();
    const auto report = host().state().parts.value(m_lanes->database().section(u'/', 0, 0));
    for (const auto& database : report ? report->clusters : PartReport().clusters) {
        if (database->object.path() == m_lanes->database())
            return exportDatabase(host().state(), database->object, window(), [this](const Error& error) {
                m_exportProblem = error;
                showProblem();
            });
    }
}

void TimelinePage::showProblem()
{
    const std::optional<Error> problem
        = host().link().timelineProblem() ? host().link().timelineProblem() : m_reader.excerpt().problem;
    const Result<TimelineLimits> limits = loadTimelineLimits();
    if (m_exportProblem)
        m_problem->set(Tone::Critical, {}, capitalized(m_exportProblem->message()));
    else if (problem)
        m_problem->set(Tone::Warning, u"The timeline is not being kept"_s,
                       capitalized(problem->message()) + ". " + problem->hint);
    else if (host().state().connection.playback)
        m_problem->set(Tone::Info, {},
                       u"A timeline is kept only of a live cluster. Of a file, its warning events show here."_s);
    else if (limits && !limits->enabled)
        m_problem->set(Tone::Info, {}, u"The timeline is switched off in Settings, so nothing new is kept."_s);
    else
        m_problem->clear();
}

void TimelinePage::showCurrent()
{
    const Entry* entry = m_model->rowAt(table()->currentIndex());
    m_lanes->markCurrent(entry ? rowKeyOf(*entry) : QString());
    m_detail->present(entry ? explainEntry(*entry) : Explanation());
    const QString shown = entry ? rowKeyOf(*entry) + QString::number(entry->count) : QString();
    if (std::exchange(m_fieldsShown, shown) == shown)
        return;
    clearLayout(m_fields);
    m_fields->parentWidget()->setVisible(entry && !entry->fields.isEmpty());
    if (entry)
        addFieldChanges(m_fields, entry->fields);
}

} // namespace tidewatch
