#include "ui/clusters/overview.h"

#include "core/base/text.h"
#include "core/domain/disk_use.h"
#include "ui/kit/steps.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"

namespace tidewatch {

namespace {

/// "3 nodes in 3 zones"
QString describeSpread(const ClusterSummary& cluster)
{
    const QStringList nodes = nodesOf(cluster);
    QSet<QString> zones;
    for (const MemberSummary* member : membersOf(cluster))
        zones.insert(member->zone);
    zones.remove({});
    if (nodes.isEmpty())
        return {};
    return counted(nodes.size(), u"node"_s) + (zones.isEmpty() ? QString() : " in " + counted(zones.size(), u"zone"_s));
}

} // namespace

Overview::Overview(PageHost& host)
    : m_host(host)
{
    vbox(0, this);
    setObjectName("overview");
}

QList<Overview::Line> Overview::findingLines(const QList<Finding>& findings)
{
    constexpr qsizetype most = 20;
    const QString heading = u"Findings"_s;
    QList<Line> lines;
    for (const Finding& finding : findings.mid(0, most))
        lines.append({Line::Form::Finding, heading, finding.summary, toneOf(finding.severity), finding.object.name,
                      finding.object, finding.id()});
    if (findings.size() > most)
        lines.append({Line::Form::Sentence, heading, u"and %1 more"_s.arg(findings.size() - most)});
    return lines;
}

QList<Overview::Line> Overview::pendingLines(const PendingChanges& pending)
{
    QList<Line> lines;
    QString heading = u"Pending changes"_s;
    for (const PendingChange& change : pending.changes) {
        if (change.waitsFor)
            heading = u"Pending changes, behind %1"_s.arg(change.waitsFor->name);
        const Tone lasting = change.effect == PendingChange::Effect::DestroysData ? Tone::Critical : Tone::Warning;
        lines.append({Line::Form::Sentence, heading,
                      capitalized(change.clause) + (change.irreversible ? ". This cannot be undone." : "."),
                      change.irreversible ? lasting : Tone::Info});
    }
    if (!pending.gaps.isEmpty()) {
        lines.append({Line::Form::Sentence, heading,
                      u"There may be more pending changes: %1."_s.arg(listed(pending.gaps)), Tone::Warning});
    }
    return lines;
}

QList<Overview::Line> Overview::factLines(const QString& heading, const QList<std::pair<QString, QString>>& facts)
{
    QList<Line> lines;
    for (const auto& [name, value] : facts) {
        if (!value.isEmpty())
            lines.append({Line::Form::Fact, heading, value, Tone::Neutral, name});
    }
    return lines;
}

QList<Overview::Line> Overview::adviceLines(const Finding& finding) const
{
    const QString heading = u"What to do"_s;
    QList<Line> lines;
    if (!finding.advice.isEmpty())
        lines.append({Line::Form::Advice, heading, finding.advice});
    for (qsizetype number = 0; const ManualStep& step : finding.steps)
        lines.append({.form = Line::Form::Step,
                      .heading = heading,
                      .text = step.text,
                      .name = boundCommand(m_host, step),
                      .number = ++number});
    return lines;
}

void Overview::showCluster(const ClusterRow& row)
{
    const ClusterSummary& cluster = *row.cluster;
    // The page's heading is the summary of the finding on its health, which leaves the advice to show.
    QList<Line> lines;
    QList<Finding> others;
    for (const Finding& finding : row.findings) {
        if (finding.rule != Rule::ClusterHealth)
            others.append(finding);
        else
            lines += adviceLines(finding);
    }
    for (const ComponentSummary& component : cluster.components) {
        if (component.health != Health::Healthy && component.reason != cluster.reason)
            lines.append(
                {Line::Form::Sentence, u"Also"_s, asSentence(cluster, component.reason), toneOf(component.health)});
    }
    // A cause that all components share is said once.
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    lines += findingLines(others) + pendingLines(cluster.pending);
    for (const ComponentSummary& component : cluster.components) {
        if (!component.tolerance)
            continue;
        const Tone exhausted = component.health == Health::Healthy ? Tone::Neutral : Tone::Warning;
        lines.append({Line::Form::Sentence, u"What it can still lose"_s, component.toleranceText + u'.',
                      *component.tolerance > 0 ? Tone::Good : exhausted});
    }
    for (const QString& note : cluster.notes)
        lines.append({Line::Form::Sentence, u"Notes"_s, note, Tone::Info});
    lines += factLines(u"About"_s,
                       {{u"Operator"_s, cluster.describeOperator()},
                        {u"Version"_s, cluster.describeVersion()},
                        {u"Runs on"_s, describeSpread(cluster)}});
    present(lines);
}

void Overview::showMember(const ClusterRow& row, const MemberSummary& member)
{
    QList<Line> lines{{Line::Form::Sentence, {}, asSentence(*row.cluster, member.reason), toneOf(member.state)}};
    // This is the page of the finding on why it is down, so that one is told in full.
    QList<Finding> others;
    for (const Finding& finding : row.findingsOf(member)) {
        if (finding.rule != Rule::MemberDown) {
            others.append(finding);
            continue;
        }
        lines.append({Line::Form::Sentence, u"Why"_s, finding.summary, toneOf(finding.severity)});
        for (const QString& fact : finding.evidence)
            lines.append({Line::Form::Evidence, u"Why"_s, fact});
        lines += adviceLines(finding);
    }
    lines += findingLines(others);
    const std::optional<MemberLoad> load = memberLoadOf(m_host.state().snapshot, row.cluster->object.ns, member.name);
    lines += factLines({},
                       {
                           {u"Pod"_s, member.podStatus},
                           {u"Role"_s, member.role},
                           {u"Group"_s, member.group},
                           {u"Instance"_s, member.instance ? member.instance->name : QString()},
                           {u"Store"_s, member.storeId},
                           {u"Leaders"_s, member.leaderCount ? QString::number(*member.leaderCount) : QString()},
                           {u"Regions"_s, load ? QString::number(load->regions) : QString()},
                           {u"Version"_s, member.version},
                           {u"Restarts"_s, member.pod ? QString::number(member.restarts) : QString()},
                       });
    if (const ObjectRef node{.kind = u"Node"_s, .name = member.node}; !node.name.isEmpty())
        lines.append({Line::Form::Link, u"Node"_s, member.zone, Tone::Neutral, node.name, node});
    for (const MemberClaim& claim : member.claims) {
        const ObjectRef link = m_host.canReveal(claim.object) ? claim.object : ObjectRef();
        lines.append({Line::Form::Link, u"PVCs"_s, claim.size.describe(), Tone::Neutral, claim.object.name, link});
    }
    present(lines);
}

void Overview::present(const QList<Line>& lines)
{
    if (lines == m_lines)
        return;
    m_lines = lines;
    clearLayout(layout());
    auto* content = new QWidget;
    QBoxLayout* sections = vbox(space::large, content);
    QBoxLayout* section = nullptr;
    const Line* before = nullptr;
    for (const Line& line : lines) {
        if (!before || before->heading != line.heading || (line.heading.isEmpty() && before->form != line.form)) {
            section = vbox(line.form == Line::Form::Fact ? space::tight : 6);
            sections->addLayout(section);
            if (!line.heading.isEmpty())
                section->addWidget(sectionHeading(line.heading));
        }
        section->addWidget(widgetOf(line));
        before = &line;
    }
    layout()->addWidget(content);
    content->show(); // now, or the pane would shrink for a moment and lose its scroll position
}

QWidget* Overview::linkOf(const Line& line)
{
    if (line.object.name.isEmpty())
        return (new Label(line.name))->oneLine();
    auto* link = new Button((line.form == Line::Form::Finding ? "finding:" : "link:") + line.name, line.name,
                            Button::Role::Link);
    connect(link, &Button::clicked, this, [this, line] { follow(line); });
    return link;
}

QWidget* Overview::widgetOf(const Line& line)
{
    if (line.form == Line::Form::Sentence)
        return glyphLine(line.tone, line.text);
    if (line.form == Line::Form::Advice)
        return new Label(line.text);
    if (line.form == Line::Form::Step)
        return stepLine(line.number, line.text, line.name);
    if (line.form == Line::Form::Finding)
        return linkedLine(line.tone, linkOf(line), line.text);
    if (line.form == Line::Form::Evidence)
        return new Label(line.text, TextStyle::Small, Ink::Muted);

    if (line.form == Line::Form::Link) {
        Label* note = (new Label(line.text, TextStyle::Body, Ink::Muted))->oneLine();
        return asWidget(hbox({linkOf(line), BoxItem::filler(), note}));
    }
    Label* name = (new Label(line.name, TextStyle::Body, Ink::Muted))->oneLine();
    name->setFixedWidth(72);
    return asWidget(hbox({{name, 0, Qt::AlignTop}, {new Label(line.text), 1}}));
}

void Overview::follow(const Line& line)
{
    if (line.form == Line::Form::Link)
        return m_host.reveal(line.object);
    const std::shared_ptr<const PartReport> report = m_host.state().parts.value(line.object.ns);
    for (const Finding& finding : report ? report->findings : QList<Finding>()) {
        if (finding.id() == line.findingId)
            return m_host.reveal(finding);
    }
}

} // namespace tidewatch
