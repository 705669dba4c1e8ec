#include "models/problems/problems_model.h"
#include "tests/support/suite.h"

#include <QAbstractItemModelTester>
#include <QRandomGenerator>
#include <QSignalSpy>

namespace tidewatch::testing {

class ProblemsModelTest : public QObject {
    Q_OBJECT

    const ContextRow m_context{.name = "prod", .connection = {.phase = Connection::Phase::Live}};

    static Finding findingOn(const QString& ns, const QString& name, Severity severity = Severity::Warning)
    {
        return {Rule::MemberDown, Verdict::Crashing, severity, {"Pod", ns, name}};
    }

    static Finding causedBy(Finding effect, const Finding& cause)
    {
        effect.cause = cause.link();
        return effect;
    }

    static void setPart(State& state, const QString& part, const QList<Finding>& findings)
    {
        state.parts[part] = std::make_shared<PartReport>(PartReport{.findings = findings});
    }

    /// "a/x warning: a/y, b/z" for each cause, sorted.
    static QStringList treeOf(const ProblemsModel& model)
    {
        QStringList lines;
        for (int row = 0; row < model.rowCount(); ++row) {
            const QModelIndex cause = model.index(row, 0);
            QStringList effects;
            for (int effect = 0; effect < model.rowCount(cause); ++effect)
                effects.append(RowModel::objectAt(model.index(effect, 0, cause)).path());
            effects.sort();
            lines.append(u"%1 %2: %3"_s.arg(RowModel::objectAt(cause).path(), toString(model.rowAt(cause)->severity),
                                            effects.join(", ")));
        }
        lines.sort();
        return lines;
    }

private slots:
    void anEffectFoldsAcrossNamespacesAndStandsAloneOnceItsCauseIsGone()
    {
        ProblemsModel model;
        const Finding node = findingOn({}, "node");
        State state;
        setPart(state, {}, {node});
        setPart(state, "shop",
                {causedBy(findingOn("shop", "pod", Severity::Critical), node), findingOn("shop", "other")});
        model.follow(1, m_context, state, state.parts.keys());
        QCOMPARE(treeOf(model), QStringList({"node critical: shop/pod", "shop/other warning: "}));
        QCOMPARE(model.counts().value(Severity::Critical), 1);

        state.parts.remove({});
        model.follow(1, m_context, state, {QString()});
        QCOMPARE(treeOf(model), QStringList({"shop/other warning: ", "shop/pod critical: "}));
    }

    void contextsNeverFoldIntoEachOther()
    {
        ProblemsModel model;
        const Finding cause = findingOn("shop", "cause");
        State east;
        State west;
        setPart(east, "shop", {cause});
        setPart(west, "shop", {causedBy(findingOn("shop", "effect"), cause)});
        model.follow(1, m_context, east, {"shop"});
        model.follow(2, m_context, west, {"shop"});
        QCOMPARE(model.rowCount(), 2);
        model.forget(1);
        QCOMPARE(treeOf(model), QStringList{"shop/effect warning: "});
    }

    void aChangeTouchesOnlyItsOwnRows()
    {
        ProblemsModel model;
        State state;
        for (int index = 0; index < 1000; ++index)
            setPart(state, QString::number(index), {findingOn(QString::number(index), "pod")});
        model.follow(1, m_context, state, state.parts.keys());
        const ProblemRow* untouched = model.rowAt(model.indexOfObject({"Pod", "8", "pod"}));
        const QSignalSpy changes(&model, &RowModel::dataChanged);

        setPart(state, "7", {findingOn("7", "pod", Severity::Critical)});
        model.follow(1, m_context, state, {"7"});
        QCOMPARE(changes.size(), 1);
        QCOMPARE(model.rowAt(model.indexOfObject({"Pod", "8", "pod"})), untouched);
    }

    void anyChangesLeaveWhatAFreshModelWouldShow()
    {
        QRandomGenerator random(16);
        const QStringList parts{"", "a", "b", "c", "d"};
        const auto anyFinding = [&](const QString& part, int number) {
            return findingOn(part, QString::number(number), Severity(random.bounded(3)));
        };
        ProblemsModel model;
        const QAbstractItemModelTester tester(&model);
        State state;
        for (int round = 0; round < 300; ++round) {
            const QString& part = parts[random.bounded(5)];
            QList<Finding> findings;
            for (int number = random.bounded(4); number > 0; --number) {
                findings.append(anyFinding(part, number));
                if (const QString& other = parts[random.bounded(5)]; random.bounded(3) == 0)
                    findings.last().cause = anyFinding(other, 1 + random.bounded(3)).link();
            }
            setPart(state, part, findings);
            model.follow(1, m_context, state, {part});

            ProblemsModel fresh;
            fresh.follow(1, m_context, state, state.parts.keys());
            QCOMPARE(treeOf(model), treeOf(fresh));
            qsizetype all = 0;
            for (const std::shared_ptr<const PartReport>& report : std::as_const(state.parts))
                all += report->findings.size();
            QCOMPARE(model.totalRows(), all);
        }
    }
};

TIDEWATCH_TEST(ProblemsModelTest)

} // namespace tidewatch::testing

#include "problems_model_test.moc"
