#include "tests/fixtures/tidb.h"
#include "tests/sandbox/sandbox.h"
#include "tests/window/driver.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QLineEdit>

namespace tidewatch::testing {

class ExportTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::OnlyTidb}));
        TIDEWATCH_VERIFY_OK(m_sandbox.create(fixtures::infrastructure() + fixtures::tidbCluster({.retiredTikv = {3}})));
        m_driver = std::make_unique<WindowDriver>(m_sandbox.kubeconfig());
        QVERIFY(m_driver->waitUntilLive());
    }

    void cleanupTestCase() { m_driver.reset(); }

    void theNameDecidesTheFormat_data()
    {
        QTest::addColumn<QString>("saved");
        QTest::addColumn<QByteArray>("start");
        QTest::newRow("page") << "page.html" << QByteArray("<!DOCTYPE html>");
        QTest::newRow("ticket.md") << "ticket.md" << QByteArray("# Tidewatch report: sandbox");
        QTest::newRow("data.JSON") << "data.JSON" << QByteArray("{");
    }
    void theNameDecidesTheFormat()
    {
        QFETCH(QString, saved);
        QFETCH(QByteArray, start);
        QVERIFY(exportTo(m_sandbox.filePath(QTest::currentDataTag())));
        QFile file(m_sandbox.filePath(saved));
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArray content = file.readAll();
        QVERIFY2(content.startsWith(start) && content.contains("tikv-db-tikv-3"), content);
    }

    void aFailedExportSaysSo()
    {
        QVERIFY(exportTo(m_sandbox.filePath("no-such-folder/page.html")));
        QVERIFY(m_driver->waitForText("no-such-folder/page.html"));
    }

    void aFindingIsCopiedAsMarkdown()
    {
        QVERIFY(m_driver->goTo("claims"));
        QVERIFY(m_driver->selectRow("tikv-db-tikv-3"));
        QVERIFY(m_driver->click("copyFinding"));
        m_driver->screenshot("copy-finding");
        const QString copied = QGuiApplication::clipboard()->text();
        QVERIFY2(copied.startsWith("### ") && copied.contains("| passed | The grace period is over |")
                     && copied.contains("--action delete-claim") && copied.contains("--context sandbox"),
                 qPrintable(copied));

        QVERIFY(m_driver->goTo("services"));
        QVERIFY(m_driver->selectRow("db-tidb"));
        QVERIFY(!m_driver->find("copyFinding"));
    }

private:
    bool exportTo(const QString& path) const
    {
        const auto chooser = [this] { return m_driver->window().findChild<QFileDialog*>(); };
        if (!m_driver->pickFromMenu(u"Export a report…"_s) || !m_driver->waitUntil(chooser))
            return false;
        auto* name = chooser()->findChild<QLineEdit*>("fileNameEdit");
        name->setText(path);
        QTest::keyClick(name, Qt::Key_Return);
        return m_driver->waitUntil([&] { return !chooser(); });
    }

    sandbox::Sandbox m_sandbox;
    std::unique_ptr<WindowDriver> m_driver;
};

TIDEWATCH_TEST(ExportTest)

} // namespace tidewatch::testing

#include "export_test.moc"
