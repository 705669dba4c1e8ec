#include "core/actions/gitops/deployed.h"
#include "core/actions/planning.h"
#include "core/domain/object_edit.h"
#include "tests/fixtures/gitops.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/replays.h"
#include "tests/support/snapshots.h"
#include "tests/support/suite.h"

#include <QJsonDocument>

namespace tidewatch::testing {
namespace {

using fixtures::Estate;
using fixtures::Manifest;

/// What a server that holds these objects answers to a GET. One whose path has `forbidden` in it is refused.
Result<kube::Response> replyFrom(const Estate& estate, const kube::Request& request, const QString& forbidden)
{
    if (!forbidden.isEmpty() && request.path.contains(forbidden))
        return Error{Error::Kind::Forbidden};
    QJsonArray items;
    for (const Manifest& object : estate) {
        const QString plural = QString(object.kind().toLower() + "s").replace("rys", "ries");
        if (request.path.endsWith(
                u"%1/namespaces/%2/%3/%4"_s.arg(object.apiVersion(), object.ns(), plural, object.name())))
            return kube::Response{200, object.bytes()};
        if (request.path.endsWith(object.apiVersion() + u'/' + plural)
            && request.query.value(0).second == "metadata.name=" + object.name())
            items.append(object.json());
    }
    if (request.query.isEmpty())
        return Error{Error::Kind::NotFound};
    return kube::Response{200, Manifest().set("items", items).bytes()};
}

Result<Plan> deployedPlan(const Estate& estate, ActionRequest request, const QString& forbidden = {})
{
    Snapshot snapshot = snapshotOfEstate(estate);
    request.target = snapshot.find(request.target)->ref();
    const Result<Plan> uninformed = draftPlan(planInputOf(request, snapshot, fixturesNow()));
    constexpr int rounds = 3; // a HelmRelease, its Kustomization, and that one's repository
    for (int round = 0; uninformed && round < rounds; ++round) {
        for (const Question& question : gitops::questionsAbout(uninformed->writes(), snapshot))
            snapshot.setAnswer(
                question.key.ns, question.key.name(), {},
                question.answerFrom(replyFrom(estate, std::get<kube::Request>(question.request), forbidden),
                                    fixturesNow()));
    }
    return draftPlan(planInputOf(request, snapshot, fixturesNow()));
}

JournalRun journalled(const Plan& plan, const ActionRequest& request, const Estate& estate, Duration age = 1h)
{
    JournalRun run{.started = fixturesNow() - age,
                   .title = plan.title,
                   .request = request,
                   .verdict = plan.verdict,
                   .memo = plan.memo,
                   .steps = {{.state = JournalStep::State::Observed}}};
    run.request.target = snapshotOfEstate(estate).find(request.target)->ref();
    return run;
}

QList<Finding> revertsIn(const Estate& estate, const QList<JournalRun>& runs)
{
    Snapshot snapshot = snapshotOfEstate(estate);
    putObject(snapshot, estate.get("TidbCluster", "db").json());
    Analyzer analyzer;
    analyzer.setPastFixes(runs);
    analyzer.updateAll(snapshot, fixturesNow(), {});
    QList<Finding> findings = allFindings(analyzer.reports());
    findings.removeIf([](const Finding& finding) { return finding.rule != Rule::RevertedFix; });
    return findings;
}

} // namespace

class DeployersTest : public QObject {
    Q_OBJECT

    const Estate m_plain
        = fixtures::infrastructure() + fixtures::tidbOperator() + fixtures::tidbCluster({.retiredTikv = {3}});
    const Manifest m_cluster = m_plain.get("TidbCluster", "db");
    const Manifest m_application = fixtures::argoApplication("shop", m_cluster);
    const Manifest m_tracked
        = Manifest(m_cluster).annotate(fixtures::argoTrackingKey, fixtures::argoTrackingId(m_application, m_cluster));
    const ActionRequest m_growth{.action = Action::SetSize,
                                 .target = {"PersistentVolumeClaim", "shop", "tikv-db-tikv-0"},
                                 .size = Quantity::parse(u"200Gi")};

private slots:
    void aPlanSaysWhoWillUndoIt_data()
    {
        QTest::addColumn<Estate>("estate");
        QTest::addColumn<QString>("said");
        QTest::addColumn<bool>("isRisk");
        QTest::addColumn<QString>("forbidden");
        const auto row = [this](const char* name, const Estate& more, const QString& said, bool isRisk,
                                const QString& forbidden = {}) {
            QTest::newRow(name) << m_plain + more << said << isRisk << forbidden;
        };
        const auto argo = [this](const QString& path, const QJsonValue& value) {
            return Estate{m_tracked, Manifest(m_application).set(path, value)};
        };
        const QString nobody = "shows no sign of Argo CD, Flux or Helm";
        row("nobody", {}, nobody, false);
        row("self-heal", {m_tracked, m_application},
            "Argo CD application shop, from https://git.example.com/infra.git, path apps/shop, at main. It will undo "
            "this change within seconds",
            true);
        row("no self-heal", argo("spec.syncPolicy.automated.selfHeal", false), "at the next commit", false);
        row("automation off", argo("spec.syncPolicy.automated.enabled", false), "when someone next syncs", false);
        row("skipped", argo("metadata.annotations[argocd.argoproj.io/skip-reconcile]", "true"), "skip-reconcile",
            false);
        const auto ignoring = [&](const QString& kind, const QString& pointer) {
            return argo("spec.ignoreDifferences[0]",
                        QJsonObject{{"group", "pingcap.com"}, {"kind", kind}, {"jsonPointers", QJsonArray{pointer}}});
        };
        row("ignored", ignoring("TidbCluster", "/spec/tikv"), "at its next sync", false);
        row("a sibling is ignored", ignoring("TidbCluster", "/spec/tikv/req"), "within seconds", true);
        row("another kind is ignored", ignoring("TidbMonitor", "/spec"), "within seconds", true);
        Estate respected = ignoring("*", "/spec");
        respected.edit("Application", "shop").append("spec.syncPolicy.syncOptions", "RespectIgnoreDifferences=true");
        row("ignored for good", respected, "It will not undo", false);
        row("a token in the address", argo("spec.source.repoURL", "https://ci:tok@git.example.com/x"),
            "from https://git.example.com/x,", true);
        row("a chart", argo("spec.source.chart", "db"), "in the chart's values", true);
        row("Argo CD is elsewhere", m_tracked, "not known: its settings are not in this cluster", false);
        row("a namesake", argo("status.resources[0].name", "other"), "not in this cluster", false);
        row("it may not be read", {m_tracked, m_application}, "you may not read applications", true, "argoproj.io");
        row("only in its namespace", {m_tracked, m_application}, "within seconds", true, "v1alpha1/applications");
        row("a copied mark",
            {Manifest(m_cluster).annotate(fixtures::argoTrackingKey, "shop:apps/Deployment:shop/web"), m_application},
            nobody, false);
        const Manifest labelled = Manifest(m_cluster).label("app.kubernetes.io/instance", "db");
        row("the instance label alone", labelled, nobody, false);
        row("which may not be checked", labelled, nobody, false, "argoproj.io");
        row("with an application of that name",
            {labelled, fixtures::argoApplication("db", m_plain.get("Service", "db-pd"))}, nobody, false);
        row("that lists it", {labelled, fixtures::argoApplication("db", m_cluster)}, "within seconds", true);

        const auto marked = [](Manifest object, const QString& tool, const QString& name) {
            return object.label(tool + ".toolkit.fluxcd.io/name", name)
                .label(tool + ".toolkit.fluxcd.io/namespace", "flux-system");
        };
        const Manifest kustomized = marked(m_cluster, "kustomize", "apps");
        const Manifest apps = fixtures::fluxKustomization("apps", m_cluster);
        row("Flux", {kustomized, apps, fixtures::fluxGitRepository()},
            "Flux Kustomization apps, from https://git.example.com/infra.git, path ./apps, at main. It will undo this "
            "change within 10 minutes",
            true);
        row("suspended", {kustomized, Manifest(apps).set("spec.suspend", true)}, "no longer suspended", false);
        row("left alone", {Manifest(kustomized).annotate("kustomize.toolkit.fluxcd.io/reconcile", "disabled"), apps},
            "It will not undo", false);
        row("not in its inventory", {kustomized, Manifest(apps).set("status.inventory.entries[0].id", "x")}, nobody,
            false);
        const Manifest release
            = marked(Manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "flux-system", "db"), "kustomize", "apps")
                  .set("spec.interval", "5m");
        const Estate released{marked(m_cluster, "helm", "db"), apps, fixtures::fluxGitRepository()};
        row("a HelmRelease", released + release,
            "infra.git, path ./apps, at main. It will undo this change at its next upgrade", false);
        row("that detects drift", released + Manifest(release).set("spec.driftDetection.mode", "enabled"),
            "within 5 minutes", true);
        row("Helm", Manifest(m_cluster).annotate("meta.helm.sh/release-name", "db"),
            "Helm release db. It will undo this change at its next upgrade", false);
    }

    void aPlanSaysWhoWillUndoIt()
    {
        QFETCH(Estate, estate);
        QFETCH(QString, said);
        QFETCH(bool, isRisk);
        QFETCH(QString, forbidden);
        const Result<Plan> plan = deployedPlan(estate, m_growth, forbidden);
        QCOMPARE(plan ? QString() : plan.error().detail, "");
        QVERIFY2(plan->consequences.filter(said).size() == 1, qPrintable(plan->consequences.join(u'\n')));
        QCOMPARE(flagsFor(plan->needs), isRisk ? QStringList{"--accept-risk"} : QStringList());
    }

    void aFieldThatGitDoesNotSetSurvives()
    {
        const ActionRequest reclaim{Action::EnableReclaim, {"PersistentVolumeClaim", "shop", "tikv-db-tikv-3"}};
        const auto planWith = [&](const QJsonValue& value) {
            return *deployedPlan(
                m_plain + Estate{Manifest(m_tracked).set("spec.enablePVReclaim", value), m_application}, reclaim);
        };
        QCOMPARE(planWith(QJsonValue::Undefined).certainRevert, "");
        QVERIFY(planWith(false).certainRevert.contains("within seconds"));
        // Nothing is the worse for that revert.
        QCOMPARE(flagsFor(planWith(false).needs), QStringList{"--release-volume"});
    }

    void aStatusIsDeclaredNowhere()
    {
        const Snapshot snapshot = snapshotOfEstate(m_plain + m_tracked);
        kube::Write write{.target = snapshot.find({"TidbCluster", "shop", "db", {}, "pingcap.com"})->ref()};
        QVERIFY(!gitops::questionsAbout({write}, snapshot).isEmpty());
        write.ofStatus = true;
        QVERIFY(gitops::questionsAbout({write}, snapshot).isEmpty());
    }

    void thePatchHoldsOnlyWhatChanges()
    {
        const auto editOf = [](const kube::Patch& patch, const QString& spec) {
            return ObjectEdit::of(
                {.target = {"Db", "shop", "db"}, .patch = patch},
                Manifest("x.io/v1", "Db", "shop", "db").set("spec", fixtures::jsonObject(spec)).json());
        };
        const QString head = "apiVersion: x.io/v1\nkind: Db\nmetadata:\n  name: db\n  namespace: shop\nspec:\n";
        QCOMPARE(editOf(kube::Patch().test("/spec/b", 2).remove("/spec/a"), R"({"a":{"x":1},"b":2})").patch,
                 head + "  a: null\n");
        QCOMPARE(editOf(kube::Patch().add("/spec/a/x~1y", "true"), R"({"a":{"x":1}})").patch,
                 head + "  a:\n    x/y: \"true\"\n");

        const kube::Patch inList = kube::Patch().replace("/spec/parts/1/size", "2Gi");
        const ObjectEdit listed = editOf(inList, R"({"parts":[{"size":"5Gi"},{"size":"1Gi"}],"b":2})");
        QCOMPARE(listed.patch, head + "  parts:\n    - size: 5Gi\n    - size: 2Gi\n");
        QVERIFY(listed.fields.size() == 1 && listed.fields.first().path() == "spec.parts[1].size");

        const ObjectEdit secret = editOf(inList, R"({"parts":[{"password":"hunter2-canary"},{"size":"1Gi"}]})");
        QCOMPARE(secret.patch, "");
        QVERIFY(secret.whyNoPatch.contains("spec.parts[1].size"));
    }

    void anEarlierPatchIsKeptOnlyWhileItUndoesNothing_data()
    {
        QTest::addColumn<QString>("spec");
        QTest::addColumn<QString>("uid");
        QTest::addColumn<bool>("isKept");
        const auto row = [](const char* name, const QString& spec, bool isKept, const QString& uid = "u") {
            QTest::newRow(name) << spec << uid << isKept;
        };
        row("it holds", R"({"parts":[{"size":"2Gi","replicas":3}],"b":2})", true);
        row("it was undone", R"({"parts":[{"size":"1Gi","replicas":3}],"b":2})", true);
        row("a field outside it has changed", R"({"parts":[{"size":"1Gi","replicas":3}],"b":9})", true);
        row("scaled out since", R"({"parts":[{"size":"2Gi","replicas":5}],"b":2})", false);
        row("grown further", R"({"parts":[{"size":"4Gi","replicas":3}],"b":2})", false);
        row("a new item", R"({"parts":[{"size":"1Gi","replicas":3},{"size":"1Gi"}],"b":2})", false);
        row("the list is gone", R"({"b":2})", false);
        row("made again", R"({"parts":[{"size":"1Gi","replicas":3}],"b":2})", false, "other");
    }
    void anEarlierPatchIsKeptOnlyWhileItUndoesNothing()
    {
        QFETCH(QString, spec);
        QFETCH(QString, uid);
        QFETCH(bool, isKept);
        const auto database = [](const QString& withSpec, const QString& withUid) {
            return Manifest("x.io/v1", "Db", "shop", "db")
                .set("spec", fixtures::jsonObject(withSpec))
                .set("metadata.uid", withUid)
                .json();
        };
        const ObjectEdit made = ObjectEdit::of(
            {.target = {"Db", "shop", "db", "u"}, .patch = kube::Patch().replace("/spec/parts/0/size", "2Gi")},
            database(R"({"parts":[{"size":"1Gi","replicas":3}],"b":2})", "u"));
        QJsonObject memo;
        made.keepIn(memo);
        ObjectEdit edit = ObjectEdit::keptIn(memo).value();
        edit.dropPatchIfOutdated(database(spec, uid));
        QCOMPARE(edit.patch, isKept ? made.patch : QString());
        QCOMPARE(edit.whyNoPatch.contains("Change spec.parts[0].size by hand"), !isKept);
    }

    void aRevertIsToldUntilItNoLongerMatters()
    {
        const Estate before = m_plain + Estate{m_tracked, m_application};
        const JournalRun run = journalled(*deployedPlan(before, m_growth), m_growth, before);
        const auto sized = [&](const QString& size, const QString& manager = "argocd-controller") {
            const QJsonObject fields = fixtures::jsonObject(R"({"f:spec":{"f:tikv":{"f:requests":{"f:storage":{}}}}})");
            return before
                + Manifest(m_tracked)
                      .set("spec.tikv.requests.storage", size)
                      .append("metadata.managedFields", QJsonObject{{"manager", manager}, {"fieldsV1", fields}});
        };
        const Finding finding = revertsIn(sized("100Gi"), {run}).value(0);
        QCOMPARE(finding.summary, "A fix of TidbCluster db was undone, by Argo CD application shop.");
        QVERIFY(finding.fields.size() == 1 && finding.fields.first().path == "spec.tikv.requests.storage");
        QVERIFY(
            finding.detailAs<PatchForGit>()->yaml.endsWith("spec:\n  tikv:\n    requests:\n      storage: 200Gi\n"));
        QVERIFY(finding.steps.value(0).text.contains("path apps/shop"));
        QCOMPARE(revertsIn(sized("100Gi", "kubectl-edit"), {run}).value(0).writers.value(0).name, "kubectl-edit");

        QCOMPARE(revertsIn(sized("200Gi"), {run}).size(), 0);
        QCOMPARE(revertsIn(sized("300Gi"), {run}).size(), 0);
        QCOMPARE(revertsIn(sized("100Gi"), {run, run}).value(0).fields.size(), 1);
        QCOMPARE(revertsIn(sized("100Gi").remove("PersistentVolumeClaim", "tikv-db-tikv-0"), {run}).size(), 0);
        const auto reverts = [&](const std::function<void(JournalRun&)>& change) {
            JournalRun other = run;
            change(other);
            return revertsIn(sized("100Gi"), {other}).size();
        };
        QCOMPARE(reverts([](JournalRun& old) { old.started -= 15 * 24h; }), 0);
        QCOMPARE(reverts([](JournalRun& unsent) { unsent.steps.first().state = JournalStep::State::Rejected; }), 0);
        QCOMPARE(reverts([](JournalRun& cured) { cured.verdict = Verdict::NotRequested; }), 0);
        QCOMPARE(reverts([](JournalRun& released) { released.memo = {}; }), 0);
    }

    void whatALaterFixTookBackIsNoRevert()
    {
        const ActionRequest request{Action::UnmanageService, {"Service", "shop", "db-tidb"}};
        const auto runOf = [&](const kube::Patch& patch, const Manifest& live) {
            Plan plan;
            ObjectEdit::of({.target = {"TidbCluster", "shop", "db", live.uid(), "pingcap.com"}, .patch = patch},
                           live.json())
                .keepIn(plan.memo);
            return journalled(plan, request, m_plain);
        };
        const QJsonObject block{{"type", "NodePort"}};
        const Manifest managing = Manifest(m_tracked).set("spec.tidb.service", block);
        const JournalRun removal = runOf(kube::Patch().remove("/spec/tidb/service"), managing);
        const JournalRun undo
            = runOf(kube::Patch().add("/spec/tidb/service", block), Manifest(managing).remove("spec.tidb.service"));
        QVERIFY(revertsIn(m_plain + managing, {removal}).value(0).summary.contains("probably by Argo CD"));
        QCOMPARE(revertsIn(m_plain + managing, {removal, undo}).size(), 0);
    }
};

TIDEWATCH_TEST(DeployersTest)

} // namespace tidewatch::testing

#include "deployers_test.moc"
