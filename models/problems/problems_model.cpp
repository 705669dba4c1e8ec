#include "models/problems/problems_model.h"

#include "core/domain/incident.h"
#include "core/mirror/records/pod.h"
#include "models/problems/problem_words.h"

#include <algorithm>

namespace tidewatch {
namespace {

/// The parts whose findings name each other are folded together, under a name that no namespace can have.
const QString linkedPart = u"*"_s;

/// Within one severity: what hurts a database now, then the rest, then what only wastes space.
int urgencyOf(const Finding& finding)
{
    if (finding.rule == Rule::ClusterHealth)
        return finding.verdict == Verdict::Down ? 0 : 1;
    return finding.rule == Rule::OrphanedClaim || finding.rule == Rule::ReleasedVolume ? 3 : 2;
}

Cell problemCell(const ProblemRow& row)
{
    int urgency = urgencyOf(row.finding);
    for (const Finding& effect : row.effects)
        urgency = std::min(urgency, urgencyOf(effect));
    Cell cell = Cell::badge(toneOf(row.severity), problemInWords(row.finding));
    cell.rank = int(cell.tone) * 10 + urgency;
    cell.note = row.live ? QString() : u"not live"_s;
    cell.keywords
        = QStringList{toString(row.finding.rule), toString(row.finding.verdict), row.finding.object.kind, row.node}
              .join(u' ');
    return cell;
}

Cell effectsCell(const ProblemRow& row)
{
    if (row.effects.isEmpty())
        return {};
    const Finding& first = *std::ranges::min_element(row.effects, {}, urgencyOf);
    const QString health
        = first.verdict == Verdict::Unknown ? u": health unknown"_s : u" is "_s + toString(first.verdict);
    const QString words = first.rule == Rule::ClusterHealth ? first.object.name + health : problemInWords(first);
    QStringList sentences;
    for (const Finding& effect : row.effects.mid(0, 8))
        sentences.append(effect.summary);
    return {.text = words,
            .note = row.effects.size() > 1 ? u"+%1"_s.arg(row.effects.size() - 1) : QString(),
            .toolTip = sentences.join(u'\n')};
}

QList<ProblemRow> effectRows(const ProblemRow& row)
{
    QList<ProblemRow> rows;
    for (const Finding& effect : row.effects)
        rows.append({row.source, row.context, row.color, row.live, effect, effect.severity, {}, row.finding});
    return rows;
}

TableSpec<ProblemRow> problemTable()
{
    return {
        .key = [](const ProblemRow& row) { return ProblemsModel::keyOf(row.source, row.finding); },
        .object = [](const ProblemRow& row) { return row.finding.object; },
        .columns = {
            {u"Problem"_s, problemCell},
            {u"Context"_s, [](const ProblemRow& row) { return contextCell(row.context, row.color); }},
            {u"Name"_s, [](const ProblemRow& row) { return Cell::strong(row.finding.object.name); }},
            {u"Namespace"_s, [](const ProblemRow& row) { return Cell::muted(row.finding.object.ns); }},
            {u"What is wrong"_s, [](const ProblemRow& row) { return Cell{row.finding.summary}; }, ColumnLayout::Fit::Rest, 320},
            {u"Leads to"_s, effectsCell},
        },
        .folded = effectRows,
    };
}

} // namespace

ProblemsModel::ProblemsModel(QObject* parent)
    : KeyedModel(problemTable(), parent)
{
}

QString ProblemsModel::keyOf(quintptr source, const Finding& finding)
{
    return QString::number(source) + u'|' + finding.id();
}

QSet<QString> ProblemsModel::Source::linkedParts() const
{
    QSet<QString> parts;
    for (const auto& [part, others] : foreignCauses.asKeyValueRange()) {
        parts.insert(part);
        parts += others;
    }
    return parts;
}

void ProblemsModel::follow(quintptr source, const ContextRow& context, const State& state,
                           const QStringList& changedParts)
{
    Source& known = m_sources[source];
    const bool looksTheSame = std::exchange(known.context, context).looksLike(context);
    const QStringList named = looksTheSame ? changedParts : changedParts + state.parts.keys();
    QSet<QString> changed(named.begin(), named.end());
    if (changed.isEmpty())
        return;

    const QSet<QString> linkedBefore = known.linkedParts();
    for (const QString& part : std::as_const(changed)) {
        known.foreignCauses.remove(part);
        const std::shared_ptr<const PartReport> report = state.parts.value(part);
        for (const Finding& finding : report ? report->findings : QList<Finding>()) {
            if (finding.cause && finding.cause->object.ns != part)
                known.foreignCauses[part].insert(finding.cause->object.ns);
        }
    }
    const QSet<QString> linked = known.linkedParts();
    changed += (linkedBefore - linked) + (linked - linkedBefore);
    if (changed.intersects(linked) || changed.intersects(linkedBefore))
        show(source, linkedPart, state, linked);
    for (const QString& part : std::as_const(changed))
        show(source, part, state, linked.contains(part) ? QSet<QString>() : QSet<QString>{part});
}

void ProblemsModel::show(quintptr source, const QString& name, const State& state, const QSet<QString>& parts)
{
    QList<Finding> findings;
    for (const QString& part : parts) {
        if (const std::shared_ptr<const PartReport> report = state.parts.value(part))
            findings += report->findings;
    }
    Source& known = m_sources[source];
    if (!known.shown.remove(name) && findings.isEmpty())
        return;

    QList<ProblemRow> rows;
    const ContextRow& context = known.context;
    for (const Incident& incident : foldUnderCauses(findings)) {
        ProblemRow row{source, context.name, context.mark.color, context.isLive(), *incident.cause, incident.severity};
        for (const Finding* effect : incident.effects)
            row.effects.append(*effect);
        if (const Pod* pod = state.snapshot.find<Pod>(row.finding.object))
            row.node = pod->node;
        rows.append(row);
        known.shown[name].append(incident.severity);
    }
    replacePart(QString::number(source) + u'/' + name, rows);
}

void ProblemsModel::forget(quintptr source)
{
    for (const QString& name : m_sources.take(source).shown.keys())
        replacePart(QString::number(source) + u'/' + name, {});
}

QList<ContextRow> ProblemsModel::contexts() const
{
    QList<ContextRow> contexts;
    for (const Source& source : m_sources)
        contexts.append(source.context);
    std::ranges::sort(contexts, {}, &ContextRow::name);
    return contexts;
}

QMap<Severity, int> ProblemsModel::counts() const
{
    QMap<Severity, int> counts;
    for (const Source& source : m_sources) {
        for (const QList<Severity>& part : source.shown) {
            for (const Severity severity : part)
                ++counts[severity];
        }
    }
    return counts;
}

} // namespace tidewatch
