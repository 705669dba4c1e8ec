#include "app/plugin/command.h"
#include "app/plugin/report_text.h"
#include "app/plugin/scanning.h"
#include "app/plugin/waiting.h"
#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/domain/kubectl.h"
#include "core/rules/clusters/drain_check.h"

#include <QJsonArray>

namespace tidewatch::plugin {
namespace {

QJsonObject drainJson(const DrainAnswer& answer, const QStringList& nodes, const Report& report)
{
    QJsonArray clusters;
    for (const DatabaseDrain& drain : answer.databases) {
        QJsonArray steps;
        for (const ManualStep& step : drain.steps)
            steps.append(step.text
                         + (step.command.isEmpty() ? QString() : " Run: " + commandOf(step, report.connectionFlags)));
        clusters.append(QJsonObject{{"namespace", drain.cluster->object.ns},
                                    {"name", drain.cluster->object.name},
                                    {"operator", drain.cluster->operatorId()},
                                    {"verdict", toString(drain.verdict)},
                                    {"reason", drain.reason},
                                    {"pods", QJsonArray::fromStringList(drain.pods)},
                                    {"steps", steps}});
    }
    return {{"schema", reportSchema},
            {"context", report.context},
            {"nodes", QJsonArray::fromStringList(nodes)},
            {"verdict", toString(answer.verdict)},
            {"clusters", clusters},
            {"unread", QJsonArray::fromStringList(answer.gaps)},
            {"notes", QJsonArray::fromStringList(answer.notes + report.notes)}};
}

Span drainBadge(DrainVerdict verdict)
{
    const Style style = verdict == DrainVerdict::Outage ? Style::Red
        : verdict == DrainVerdict::Safe                 ? Style::Green
                                                        : Style::Yellow;
    return {toString(verdict).toUpper().leftJustified(10), style};
}

QString drainConclusion(const DrainAnswer& answer, const QString& nodes)
{
    switch (answer.verdict) {
    case DrainVerdict::Outage: return u"Do not drain %1: a database would stop serving."_s.arg(nodes);
    case DrainVerdict::Unknown: return u"It is not known whether %1 can be drained."_s.arg(nodes);
    case DrainVerdict::Risky:
        return u"Every database survives a drain of %1, but a member will be left waiting."_s.arg(nodes);
    case DrainVerdict::Safe: break;
    }
    return (answer.databases.isEmpty() ? u"No database has a member on %1."_s
                                       : u"Every database can spare its members on %1."_s)
        .arg(nodes);
}

void printDrain(const DrainAnswer& answer, const QStringList& nodes, const Report& report)
{
    printContext(report);
    for (const DatabaseDrain& drain : answer.databases) {
        out().print();
        out().print({drainBadge(drain.verdict),
                     {drain.cluster->object.path(), Style::Bold},
                     {"  " + listed(drain.pods), Style::Dim}});
        out().paragraph("  ", drain.reason);
        printSteps(drain.steps, report.connectionFlags);
    }
    out().print();
    for (const QString& gap : answer.gaps)
        out().paragraph({"NOT READ  ", Style::Yellow}, gap);
    for (const QString& note : answer.notes + report.notes)
        out().paragraph("", {note, Style::Dim});
    out().paragraph(drainBadge(answer.verdict), {drainConclusion(answer, listed(nodes)), Style::Bold});
}

Exit checkDrain(const Invocation& invocation)
{
    SessionOptions options = invocation.session;
    options.watch = false;
    options.probes = false;
    // A drain takes pods from every namespace, whichever one the context names.
    options.allNamespaces |= options.namespaces.isEmpty();
    Session session(options);
    if (const Result<> loaded = waitUntilLoaded(session); !loaded)
        return fail(loaded.error());

    QStringList nodes;
    for (const QString& argument : invocation.arguments) {
        // As "kubectl get nodes -o name" prints them.
        nodes.append(argument.startsWith("node/"_L1) ? argument.section(u'/', 1) : argument);
        if (const Result<ObjectRef> node = resolveNode(nodes.last(), session.state());
            node.failedWith(Error::Kind::NotFound))
            return fail(node.error());
    }
    nodes.removeDuplicates();
    const auto answerNow = [&] { return DrainCheck(session.state().snapshot, session.state().parts).of(nodes); };

    QList<ObjectRef> databases;
    for (const DatabaseDrain& drain : answerNow().databases)
        databases.append(drain.cluster->object);
    QObject viewer;
    session.lookAt(&viewer, databases);
    waitForAnswers(session);

    const DrainAnswer answer = answerNow();
    const Report report = reportOf(session.state());
    if (invocation.output == Output::Json)
        out().json(drainJson(answer, nodes, report));
    else
        printDrain(answer, nodes, report);
    return answer.verdict == DrainVerdict::Safe ? Exit::Ok : Exit::Findings;
}

} // namespace

Command drainCheckCommand()
{
    return {.name = "drain-check",
            .syntax = "NODE...",
            .summary = "Say whether every database survives a drain of these nodes. It never drains.",
            .examples = "  # Drain only if that is safe\n"
                        "  kubectl tidewatch drain-check worker-7 && kubectl drain worker-7 --ignore-daemonsets\n"
                        "  # Could a whole zone go at once?\n"
                        "  kubectl tidewatch drain-check $(kubectl get nodes -o name -l topology.kubernetes.io/zone=a)",
            .run = checkDrain};
}

} // namespace tidewatch::plugin
