#include "core/actions/journal.h"
#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/window/driver.h"
#include "tests/window/stub_page.h"

#include <QAbstractButton>
#include <QDir>
#include <QLabel>
#include <QLineEdit>
#include <QTextDocumentFragment>

namespace tidewatch::testing {

// Deleting a retired claim stands for any fix here: it has options, a typed name, several steps and an undo.
class FixDialogTest : public QObject {
    Q_OBJECT

    const QString m_claim = u"tikv-db-tikv-3"_s;
    sandbox::Sandbox m_sandbox;
    QString m_ns;
    int m_namespaces = 0;
    std::unique_ptr<WindowDriver> m_driver;

    ObjectRef claim() const { return {u"PersistentVolumeClaim"_s, m_ns, m_claim}; }
    QStringList writes() { return m_sandbox.auditedWrites().summaries(); }
    QString claimDeletion() const { return "delete persistentvolumeclaims " + claim().path(); }

    bool reviewDeletion()
    {
        if (!m_driver->waitUntilLive())
            return false;
        m_driver->window().reviewFix({Action::DeleteClaim, claim()});
        return m_driver->waitForPlan();
    }

    /// With no provisioner to remove the volume, this never ends by itself.
    bool startDestroying()
    {
        return reviewDeletion() && m_driver->click(u"releaseVolume"_s) && m_driver->confirm(m_claim)
            && sandbox::waitUntil([this] { return writes().size() >= 2; });
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.controllers = true, .crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + fixtures::tidbOperator()));
    }

    void init()
    {
        m_ns = u"shop-%1"_s.arg(++m_namespaces);
        TIDEWATCH_VERIFY_OK(
            m_sandbox.create(fixtures::tidbCluster({.ns = m_ns, .pd = 1, .tidb = 1, .retiredTikv = {3}})));
        QFile::remove(journalPath());
        m_sandbox.audit().forget();
        WindowOptions options;
        options.session.namespaces = {m_ns};
        m_driver = std::make_unique<WindowDriver>(m_sandbox.kubeconfig(), options, stubPages());
        QVERIFY(m_driver->waitUntil([this] {
            return std::ranges::any_of(allFindings(m_driver->window().state().parts),
                                       [](const Finding& finding) { return finding.verdict == Verdict::Safe; });
        }));
    }

    void cleanup() { m_driver.reset(); }

    void showsThePlanAndWritesNothingWithoutTheName()
    {
        QVERIFY(reviewDeletion());
        QVERIFY(m_driver->click(u"body1"_s));
        for (const QString& part : {u"sandbox"_s, m_sandbox.server(), u"DELETE /api/v1/namespaces/"_s + m_ns,
                                    u"preconditions"_s, u"Dry run passed"_s, "kubectl tidewatch fix pvc/" + m_claim})
            QVERIFY2(m_driver->text().contains(part), qPrintable(part));
        m_driver->screenshot(u"fix-review"_s);

        QVERIFY(m_driver->type(u"typedName"_s, m_claim + u'x'));
        QVERIFY(!m_driver->find(u"confirm"_s)->isEnabled());
        QVERIFY(m_driver->type(u"typedName"_s, m_claim));
        m_driver->press(Qt::Key_Return);
        m_driver->find(u"confirm"_s)->setFocus();
        m_driver->press(Qt::Key_Return);
        QVERIFY(m_driver->dialog()->stage() == FixDialog::Stage::Review);

        QVERIFY(m_driver->click(u"releaseVolume"_s) && m_driver->waitForText(u"This cannot be undone"_s));
        QCOMPARE(m_driver->find<QLineEdit>(u"typedName"_s)->text(), QString());
        m_driver->screenshot(u"fix-destroy"_s);

        QVERIFY(m_driver->type(u"typedName"_s, m_claim));
        m_driver->find(u"dismiss"_s)->setFocus();
        m_driver->press(Qt::Key_Return);
        QVERIFY(!m_driver->dialog());
        m_driver.reset();
        QCOMPARE(writes(), QStringList());
        QVERIFY(!QFile::exists(journalPath()));
    }

    void theButtonSaysWhatItDoes()
    {
        QVERIFY(reviewDeletion());
        QCOMPARE(m_driver->find<QAbstractButton>(u"confirm"_s)->text(), u"Delete"_s);
        QVERIFY(m_driver->click(u"releaseVolume"_s) && m_driver->waitForText(u"This cannot be undone"_s));
        QCOMPARE(m_driver->find<QAbstractButton>(u"confirm"_s)->text(), u"Destroy the data"_s);
        QVERIFY(m_driver->click(u"dismiss"_s));

        fixtures::Estate failedOver
            = fixtures::tidbCluster({.ns = m_ns, .name = u"over"_s, .pd = 1, .tikv = 4, .tidb = 1});
        fixtures::failOver(failedOver, u"over"_s);
        TIDEWATCH_VERIFY_OK(m_sandbox.create(failedOver));
        m_driver->window().reviewFix(
            {Action::RecoverFailover, {u"TidbCluster"_s, m_ns, u"over"_s, {}, u"pingcap.com"_s}});
        QVERIFY(m_driver->waitForPlan() && m_driver->find(u"typedName"_s));
        QCOMPARE(m_driver->find<QAbstractButton>(u"confirm"_s)->text(), u"Remove"_s);
        m_driver->screenshot(u"fix-failover"_s);
    }

    void aClickAsThePlanAppearsConfirmsNothing()
    {
        QVERIFY(reviewDeletion());
        FixDialog* dialog = m_driver->dialog();
        int clicks = 0;
        const auto early = connect(dialog, &FixDialog::stageChanged, dialog, [&] {
            if (dialog->stage() != FixDialog::Stage::Review)
                return;
            dialog->findChild<QLineEdit*>(u"typedName"_s)->setText(m_claim);
            QTest::mouseClick(dialog->findChild<QWidget*>(u"confirm"_s), Qt::LeftButton);
            ++clicks;
        });
        QVERIFY(m_driver->click(u"releaseVolume"_s) && m_driver->waitUntil([&] { return clicks == 1; }));
        disconnect(early);
        QVERIFY(dialog->stage() == FixDialog::Stage::Review);
        QVERIFY(m_driver->waitUntil([this] { return m_driver->find(u"confirm"_s)->isEnabled(); }));
        QCOMPARE(writes(), QStringList());
    }

    void theRiskBoxIsDrawnOnlyWhereItCounts()
    {
        QVERIFY(reviewDeletion() && m_driver->dialog()->stage() == FixDialog::Stage::Review);
        QVERIFY(!m_driver->find(u"acceptRisk"_s));
        QVERIFY(m_driver->click(u"dismiss"_s));

        // The offer was made while the claim was safe, and knows of no risk.
        TIDEWATCH_VERIFY_OK(m_sandbox.api().patch(
            fixtures::claim(m_ns, m_claim),
            fixtures::Manifest().set(
                "metadata",
                QJsonObject{{"annotations", QJsonObject{{"tidb.pingcap.com/pvc-defer-deleting", QJsonValue::Null}}}})));
        QVERIFY(reviewDeletion() && m_driver->waitForText(u"This needs your consent"_s));
        m_driver->screenshot(u"fix-consent"_s);
        QVERIFY(m_driver->click(u"acceptRisk"_s) && m_driver->waitForPlan());
        QVERIFY(m_driver->dialog()->stage() == FixDialog::Stage::Review);
        QVERIFY(m_driver->find(u"typedName"_s)->hasFocus());
    }

    void aChangeAfterThePlanIsRefusedInPlainSight()
    {
        QVERIFY(reviewDeletion());
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::pod(m_ns, "rescue", {m_claim})));
        QVERIFY(m_driver->confirm(m_claim));
        QCOMPARE(m_driver->waitForOutcome(), u"refused"_s);
        QVERIFY(m_driver->text().contains(u"Refused: nothing was written"_s));
        m_driver->screenshot(u"fix-changed"_s);

        QVERIFY(m_driver->click(u"planAgain"_s));
        QCOMPARE(m_driver->waitForOutcome(), u"refused"_s);
        QVERIFY(!m_driver->find(u"confirm"_s)->isEnabled());
        m_driver->screenshot(u"fix-refused"_s);
        QCOMPARE(writes(), QStringList());
    }

    void aConfirmedFixIsJournalledAndCanBeUndone()
    {
        QVERIFY(reviewDeletion() && m_driver->confirm(m_claim));
        QCOMPARE(m_driver->waitForOutcome(), u"done"_s);
        m_driver->screenshot(u"fix-done"_s);
        QCOMPARE(writes(), QStringList{claimDeletion()});

        QVERIFY(m_driver->click(u"dismiss"_s) && m_driver->goTo("journal") && m_driver->selectRow(u"Done"_s));
        QVERIFY(m_driver->waitForText(u"DELETE /api/v1/namespaces/"_s + m_ns));
        QCOMPARE(m_driver->fix(Action::RestoreClaim), u"done"_s);
        QVERIFY(m_driver->selectRow(u"Undone"_s));
        QVERIFY(!m_driver->find(u"restore-claim"_s));
        QVERIFY(m_driver->rows().last().contains(u"Undone"_s));
    }

    void aRunOnAnotherServerCannotBeUndoneFromHere()
    {
        QVERIFY(reviewDeletion() && m_driver->confirm(m_claim));
        QCOMPARE(m_driver->waitForOutcome(), u"done"_s);
        WindowOptions options;
        options.session.connection.server = m_sandbox.server() + "/elsewhere";
        m_driver = std::make_unique<WindowDriver>(m_sandbox.kubeconfig(), options, stubPages());
        QVERIFY(m_driver->waitUntil([this] { return !m_driver->window().state().connection.server.isEmpty(); }));
        QVERIFY(m_driver->goTo("journal")
                && m_driver->waitForText("To undo this fix, connect to " + m_sandbox.server()));
        QVERIFY(!m_driver->find(u"restore-claim"_s));
    }

    void textFromTheClusterStaysText()
    {
        const QString hostile = u"<b>a</b> &amp; <img src=x> \x1b[2J"_s + QString(400, u'W');
        const QString shown = u"<b>a</b> &amp; <img src=x> \\u001b[2J"_s;
        fixtures::Manifest service = fixtures::service(m_ns, "hostile");
        service.set("metadata.annotations", QJsonObject{{"note", hostile}});
        TIDEWATCH_VERIFY_OK(m_sandbox.create(service));
        const QSize size = m_driver->window().size();
        QVERIFY(m_driver->selectRow(u"hostile"_s));
        m_driver->screenshot(u"hostile"_s);

        // The row, the sentence, the evidence, the advice and the button.
        QVERIFY(m_driver->waitUntil([&] { return m_driver->text().count(shown) == 5; }));
        for (const QLabel* label : m_driver->window().findChildren<QLabel*>())
            QVERIFY(label->text().isEmpty() || label->textFormat() == Qt::PlainText);
        const QString toolTip = m_driver->find(u"restore-fields"_s)->toolTip();
        QVERIFY(QTextDocumentFragment::fromHtml(toolTip).toPlainText().startsWith(shown));
        QCOMPARE(m_driver->window().size(), size);
    }

    void endingTheProgramStopsARunningFixInOrder()
    {
        QVERIFY(startDestroying());
        m_driver.reset();
        const Result<JournalContents> journal = readJournal();
        QVERIFY(journal && journal->runs.size() == 1);
        QCOMPARE(journal->runs.first().status(), u"stopped"_s);
    }

    // Last, since it starts the provisioner.
    void aRunningFixHoldsTheWindowAndCanBeCancelledAndFinished()
    {
        QVERIFY(startDestroying());
        QVERIFY(m_driver->find(u"pause"_s));
        m_driver->screenshot(u"fix-running"_s);
        m_driver->press(Qt::Key_Escape);
        QVERIFY(m_driver->waitForText(u"Another fix is running."_s));
        QVERIFY(!m_driver->find(u"contexts"_s)->isEnabled() && !m_driver->find(u"namespaces"_s)->isEnabled());
        QVERIFY(!m_driver->find(u"readOnly"_s)->isEnabled());
        m_driver->screenshot(u"fix-hidden"_s);

        QVERIFY(!m_driver->window().close());
        QVERIFY(m_driver->waitForText(u"This fix is still running"_s) && m_driver->click(u"stop"_s));
        QCOMPARE(m_driver->waitForOutcome(), u"stopped"_s);
        QVERIFY(m_driver->click(u"dismiss"_s) && m_driver->goTo("journal") && m_driver->selectRow(u"Stopped"_s));
        QCOMPARE(m_driver->window().currentPage()->count().count, 1);
        m_driver->screenshot(u"journal"_s);

        m_sandbox.standIn(u"provisioner"_s);
        const QString outcome = m_driver->fix(Action::DeleteClaim, m_claim);
        QVERIFY2(outcome == "done"_L1 || outcome == "already-done"_L1, qPrintable(outcome));
        QCOMPARE(writes().count(claimDeletion()), 1);
    }
};

TIDEWATCH_TEST(FixDialogTest)

} // namespace tidewatch::testing

#include "fix_dialog_test.moc"
