#include "tests/clusters/change_cases.h"

#include "core/actions/planning.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"

#include <QTest>
#include <algorithm>

namespace tidewatch::testing::changes {

using namespace fixtures;

Estate underV1(const EstateEdit& edit, const TidbOptions& options)
{
    return edited(tidbCluster(options) + tidbOperator(), edit);
}

Manifest& clusterIn(Estate& estate)
{
    return estate.edit("TidbCluster", "db");
}

Manifest& written(Manifest& object, std::chrono::seconds age)
{
    const QJsonObject fields = jsonObject(R"({"f:spec": {"f:replicas": {}, "f:componentSpecs": {}}})");
    return object.set(
        "metadata.managedFields",
        QJsonArray{QJsonObject{
            {"manager", "kubectl-edit"}, {"operation", "Update"}, {"time", ago(age)}, {"fieldsV1", fields}}});
}

void putStore(Estate& estate, const QString& id, const QString& state, std::chrono::seconds age)
{
    clusterIn(estate).merge("status.tikv.stores." + id, {{"state", state}, {"lastTransitionTime", ago(age)}});
}

void scaleTikv(Estate& estate, int replicas)
{
    clusterIn(estate).set("spec.tikv.replicas", replicas).set("status.tikv.phase", "Scale");
}

QList<Finding> findingsOn(Rule rule, const Estate& estate)
{
    return findingsOf(rule, snapshotOfEstate(infrastructure() + estate), fixturesNow());
}

QString transcriptOf(const QList<Finding>& findings)
{
    QStringList lines;
    for (const Finding& finding : findings) {
        lines << u"%1 %2 %3: %4"_s.arg(finding.object.name, toString(finding.verdict), toString(finding.severity),
                                       finding.summary)
              << finding.evidence << finding.advice;
        for (const ManualStep& step : finding.steps)
            lines << step.text << "$ " + step.command;
        for (const Offer& offer : finding.actions)
            lines << "offers " + toString(offer.request.action) + ": " + offer.title;
        if (finding.cause)
            lines << "caused by " + toString(finding.cause->rule) + u' ' + finding.cause->object.name;
    }
    return lines.isEmpty() ? u"quiet"_s : lines.join(u'\n');
}

QString planOf(ActionRequest request, const Estate& estate, const Manifest& target, std::optional<Kind> gap)
{
    const Snapshot whole = snapshotOfEstate(infrastructure() + estate);
    request.target = {target.kind(), target.ns(), target.name(), target.uid(), target.apiVersion().section(u'/', 0, 0)};
    const Result<Plan> plan
        = makePlan(planInputOf(request, gap ? withGap(whole, *gap, Coverage::State::Stale) : whole, fixturesNow()));
    if (!plan)
        return "refused: " + plan.error().detail + u' ' + plan.error().hint;
    QStringList lines = plan->consequences + plan->irreversible + QStringList{plan->result};
    for (const Step& step : plan->steps)
        lines << step.title;
    return (plan->steps.isEmpty() ? "nothing: " : "planned: ") + lines.join(u'\n');
}

void addColumns()
{
    QTest::addColumn<QString>("transcript");
    QTest::addColumn<QString>("expected");
}

void addRow(const char* name, const QString& transcript, const QString& expected)
{
    QTest::newRow(name) << transcript << expected;
}

void checkRow()
{
    QFETCH(QString, transcript);
    QFETCH(QString, expected);
    for (const QString& part : expected.split(" | ")) {
        QVERIFY2(part.startsWith(u'!') ? !transcript.contains(part.sliced(1)) : transcript.contains(part),
                 qPrintable(u"expected <%1> of: %2"_s.arg(part, transcript)));
    }
}

QString lossInRecording(const Estate& estate)
{
    ScratchFiles files;
    const QString recording = files.nextPath();
    ScriptedRecording(recording, estate).finish();
    const QStringList recorded = wordingOf(stateOfFiles({{recording}})).split(u'\n');
    const QStringList live = wordingOf(snapshotOfEstate(estate)).split(u'\n');
    const auto [lost, kept] = std::ranges::mismatch(live, recorded);
    return lost == live.end() && kept == recorded.end()
        ? QString()
        : u"%1 became %2"_s.arg(live.value(lost - live.begin()).trimmed(),
                                recorded.value(kept - recorded.begin()).trimmed());
}

} // namespace tidewatch::testing::changes
