#include "tests/window/driver.h"
#include "ui/churn/audit_loader.h"
#include "ui/churn/audit_panel.h"
#include "ui/widgets/layout.h"

#include <QDropEvent>
#include <QFileDialog>
#include <QJsonDocument>
#include <QLineEdit>
#include <QMimeData>
#include <QTemporaryDir>
#include <QThreadPool>

namespace tidewatch::testing {

/// The panel alone, so that these tests need no cluster and no other page.
class AuditOnlyPage : public Page {
public:
    static constexpr char view[] = "churn";

    explicit AuditOnlyPage(PageHost& host)
        : Page(view, host)
        , m_panel(new AuditPanel(host))
    {
        vbox(0, this)->addWidget(m_panel);
    }

    void refresh(const QStringList&) override { }
    void setFilter(const QString& text) override { m_panel->setFilter(text); }
    PageCount count() const override { return {}; }
    bool shows(const ObjectRef&) const override { return false; }
    void reveal(const ObjectRef&) override { }
    bool isReady() const override { return true; }
    bool takesFiles() const override { return true; }
    void openFiles(const QStringList& paths) override { m_panel->openFiles(paths); }

private:
    AuditPanel* m_panel;
};

class AuditPanelTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    std::unique_ptr<WindowDriver> m_driver;

    /// Patches of a Service, a minute apart. With no body they are logged at level Metadata.
    static QByteArray patches(int count, const QString& account, const QString& name, int code, const QJsonValue& body)
    {
        QByteArray lines;
        for (int minute = 10; minute < 10 + count; ++minute) {
            const QJsonObject event{
                {"auditID", name + u'-' + QString::number(minute)},
                {"verb", "patch"},
                {"user", QJsonObject{{"username", "system:serviceaccount:ops:" + account}}},
                {"userAgent", code == 200 ? "Go-http-client/2.0" : "<b>tuner</b>/v1.2"},
                {"objectRef", QJsonObject{{"resource", "services"}, {"namespace", "shop"}, {"name", name}}},
                {"responseStatus", QJsonObject{{"code", code}}},
                {"requestObject", body},
                {"requestReceivedTimestamp", u"2025-03-01T10:%1:00Z"_s.arg(minute)}};
            lines += QJsonDocument(event).toJson(QJsonDocument::Compact) + '\n';
        }
        return lines;
    }

    QString save(const QString& name, const QByteArray& content) const
    {
        QFile file(m_folder.filePath(name));
        return file.open(QIODevice::WriteOnly) && file.write(content) == content.size() ? file.fileName() : QString();
    }

    /// The Helm operator wastes most, though the tuner has the largest single count.
    QString wastefulLog() const
    {
        return save("audit.log",
                    patches(40, "tuner", "db", 409, QJsonObject{{"data", "hunter2"}})
                        + patches(20, "helm", "metrics", 200, QJsonObject())
                        + patches(30, "helm", "web", 200, QJsonObject()) + patches(10, "helm", "other", 200, {})
                        + "{\"cut");
    }

    void drop(const QString& path)
    {
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(path)});
        const QPoint middle = m_driver->window().rect().center();
        QDragEnterEvent enter(middle, Qt::CopyAction, &files, Qt::LeftButton, {});
        QDropEvent release(middle, Qt::CopyAction, &files, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&m_driver->window(), &enter);
        QCoreApplication::sendEvent(&m_driver->window(), &release);
    }

    bool waitForReaders() const
    {
        const auto* loader = m_driver->find<AuditPanel>()->findChild<AuditLoader*>();
        return m_driver->waitUntil(
            [loader] { return !loader->isReading() && loader->findChild<QThreadPool*>()->activeThreadCount() == 0; });
    }

private slots:
    void init()
    {
        m_driver = std::make_unique<WindowDriver>(m_folder.filePath("no-kubeconfig"), WindowOptions(),
                                                  QList{pageKind<AuditOnlyPage>()});
        QVERIFY(m_driver->waitForText("Find the writes that no watch can see"));
    }
    void cleanup() { m_driver.reset(); }

    void ranksADroppedLog()
    {
        m_driver->screenshot("audit-start");
        drop(wastefulLog());
        QVERIFY(m_driver->waitForText("2 users made 90 wasted writes: 90% of the 100 writes"));
        QCOMPARE(m_driver->rows(),
                 QStringList({"shop/web | Empty patch | 30 | 50% | every 60 s | Go-http-client/2.0",
                              "shop/metrics | Empty patch | 20 | 33% | every 60 s | Go-http-client/2.0",
                              "shop/db | Rejected | 40 | 100% | every 60 s | <b>tuner</b>/v1.2"}));
        for (const char* part :
             {"v1.8.1", "Sample audit ID: web-39", "1 entry skipped", "no request body for 10 patches"})
            QVERIFY(m_driver->waitForText(part));
        m_driver->screenshot("audit-ranking");

        QVERIFY(m_driver->selectRow("shop/db"));
        QVERIFY(m_driver->waitForText("The server answered 409 Conflict (40 times)."));
        QVERIFY(!m_driver->text().contains("hunter2"));

        m_driver->find<AuditPanel>()->setFilter("ops:helm");
        QCOMPARE(m_driver->rows().size(), 2);
        m_driver->find<AuditPanel>()->setFilter("nobody");
        QVERIFY(m_driver->waitForText("Nothing matches"));
    }

    void opensFromTheButton()
    {
        QVERIFY(m_driver->click("openAudit"));
        auto* dialog = m_driver->window().findChild<QFileDialog*>();
        QVERIFY(dialog);
        auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        name->setText(wastefulLog());
        QTest::keyClick(name, Qt::Key_Return);
        QVERIFY(m_driver->waitForText("90 wasted writes"));
    }

    void aLogThatCannotTellIsNotGoodNews()
    {
        drop(save("metadata.log", patches(30, "helm", "web", 200, {})));
        QVERIFY(m_driver->waitForText("No wasted writes in what the log shows"));
        QVERIFY(m_driver->text().contains("no request body for 30 patches"));
        m_driver->screenshot("audit-unproven");
    }

    void aBadFileKeepsTheRanking()
    {
        const QString policy = save("policy.yaml", "kind: Policy\n");
        drop(policy);
        QVERIFY(m_driver->waitForText("policy.yaml: not an audit log: it holds no audit event."));
        m_driver->screenshot("audit-error");
        drop(wastefulLog());
        QVERIFY(m_driver->waitForText("90 wasted writes"));
        drop(policy);
        QVERIFY(m_driver->waitForText("policy.yaml: not an audit log"));
        QCOMPARE(m_driver->rows().size(), 3);
    }

    // A result arrives through the event loop, so none can come between two steps that do not run it.
    void cancelDropsTheResult()
    {
        drop(wastefulLog());
        QWidget* cancel = m_driver->find("cancelAudit");
        QVERIFY(cancel);
        QTest::mouseClick(cancel, Qt::LeftButton);
        QVERIFY(waitForReaders());
        QVERIFY(m_driver->text().contains("Find the writes"));
    }

    void theLastDropWins()
    {
        drop(wastefulLog());
        drop(save("small.log", patches(2, "helm", "web", 200, QJsonObject())));
        QVERIFY(waitForReaders());
        QVERIFY(m_driver->text().contains("1 user made 2 wasted writes"));
    }
};

TIDEWATCH_TEST(AuditPanelTest)

} // namespace tidewatch::testing

#include "audit_test.moc"
