#include "core/base/text.h"
#include "core/domain/cluster_summary.h"
#include "core/operators/catalogue.h"
#include "core/rules/claims/leftover.h"
#include "tests/report/samples.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QProcess>
#include <QRandomGenerator>

namespace tidewatch::testing {

/// Whatever a cluster says, a report has the elements that it would have with a harmless word, and shows the text.
class TestHostileText : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { m_sample = troubledReport(); }

    void htmlKeepsItsShape_data() { addTexts(); }
    void htmlKeepsItsShape()
    {
        QFETCH(QString, text);
        const Rendered page = renderedHtml(toHtml(saying(text)));
        QCOMPARE(page.error, QString());
        QCOMPARE(page.elements, renderedHtml(toHtml(saying("calm"))).elements);
        QVERIFY(page.text.contains(printable(text).simplified()));
    }

    void markdownKeepsItsShape_data() { addTexts(); }
    void markdownKeepsItsShape()
    {
        QFETCH(QString, text);
        QVERIFY2(hasMarkdownRenderer() || qgetenv("CI") != "true", "cmark-gfm is not installed.");
        if (!hasMarkdownRenderer())
            QSKIP("NOT TESTED WITH A REAL RENDERER: cmark-gfm is not installed.");
        static const Rendered calm = renderedMarkdown(toMarkdown(saying("calm")));
        Rendered ticket = renderedMarkdown(toMarkdown(saying(text)));
        QCOMPARE(ticket.error, QString());
        QCOMPARE(withoutCode(ticket.elements), withoutCode(calm.elements));
        ticket.text.replace("\\u0060", "`").replace("\\u007c", "|");
        QVERIFY2(ticket.text.count(printable(text).simplified()) >= calm.text.count("calm"), qPrintable(ticket.text));
    }

    void nothingDrivesATerminal()
    {
        const QString text = u"\x1b[2J\x07\u009b\r\u202e\u2066\u2028"_s;
        const Reports reports = saying(text);
        const QString json = jsonText(toJson(reports));
        for (const QChar control : text) {
            for (const QString& document : {toHtml(reports), toMarkdown(reports), json})
                QVERIFY(control.isPrint() || !document.contains(control));
        }
        QCOMPARE(QJsonDocument::fromJson(json.toUtf8())["findings"][0]["summary"], text);
    }

    // A tracker turns these into mentions, links and pictures after rendering, everywhere but in code.
    void whatATrackerWouldActOnIsCode()
    {
        Finding finding = m_sample.findings.first();
        finding.summary = "Ask @ada about #12, :tada: $x$ and example.com.";
        QVERIFY(
            toMarkdown(m_sample, finding).contains("\nAsk `@ada` about `#12`, `:tada`: `$x$` and `example.com`.\n"));
    }

    void aShellReadsACommandBackAsItsWords()
    {
        const QString context = u"a b'c\"; echo $HOME `id` $(id) * \\ <i>"_s;
        QStringList commands = renderedHtml(toHtml(saying(context))).code;
        if (hasMarkdownRenderer())
            commands += renderedMarkdown(toMarkdown(saying(context))).code;
        QVERIFY(!commands.isEmpty());
        for (const QString& command : std::as_const(commands)) {
            QProcess shell;
            shell.start("sh", {"-c", "printf '%s\\n' " + command});
            QVERIFY(shell.waitForFinished(-1));
            QVERIFY2(shell.readAll().contains("\n--context\n" + context.toUtf8() + '\n'), qPrintable(command));
        }
    }

private:
    static void addTexts()
    {
        QTest::addColumn<QString>("text");
        const QStringList pieces{"<script>alert(1)</script>",
                                 "</title></pre><img src=x onerror=y>",
                                 "<!--",
                                 "&lt;&#27;",
                                 "\"'",
                                 "[a](https://example.com)",
                                 "![a][b]",
                                 "[^1]",
                                 "[a]: /b",
                                 "https://example.com",
                                 "(www.example.com",
                                 "ada@example.com",
                                 "`",
                                 "`a` ``b``",
                                 "```",
                                 "~~~",
                                 QString(200, u'`'),
                                 "|",
                                 "\\|",
                                 "\\\\| <b>",
                                 "\\",
                                 "a\n\n# b",
                                 "\r\n",
                                 "\t",
                                 "    a",
                                 "**",
                                 "_a_",
                                 "~~a~~",
                                 "#",
                                 "> a",
                                 "- [x] a",
                                 "---",
                                 "===",
                                 "1. a",
                                 "2)",
                                 "7.",
                                 "a!",
                                 "%1 %2",
                                 u"\u202e\x1b[2J"_s,
                                 u"\u00a0"_s + "a"};
        for (int index = 0; index < pieces.size(); ++index)
            QTest::addRow("piece %d", index) << pieces[index];
        QRandomGenerator random(1);
        for (int round = 0; round < 40; ++round) {
            QString text;
            for (int count = 0; count < 4; ++count)
                text += pieces[random.bounded(int(pieces.size()))] + QString(random.bounded(2), u' ');
            QTest::addRow("mixture %d", round) << text;
        }
    }

    static QStringList withoutCode(QStringList elements)
    {
        elements.removeAll("code");
        return elements;
    }

    /// With the text in every place that a cluster or a kubeconfig can reach.
    Reports saying(const QString& text) const
    {
        Report report = m_sample;
        report.context = report.server = report.serverVersion = text;
        report.namespaces = QStringList{text};
        report.connectionFlags = QStringList{"--context", text};
        report.gaps = {{standardCatalogue().find({}, u"Pod"_s), text, Coverage::State::Stale, text}};
        report.clusters = {std::make_shared<ClusterSummary>(
            ClusterSummary{.object = {text, text, text}, .version = text, .health = Health::Down, .reason = text})};
        addFight(report, text, text);
        for (Finding& finding : report.findings) {
            finding.object.name = finding.summary = finding.advice = text;
            finding.evidence = QStringList{text, text};
            finding.related = {{text, text, text}};
            for (Offer& offer : finding.actions)
                offer.title = text;
            if (finding.detailAs<Leftover>()) {
                const auto leftover = std::make_shared<Leftover>();
                leftover->standing.checks = {Check::failed(Check::Id::NoPod, text)};
                finding.detail = leftover;
            }
        }
        return {report, {.context = text, .failure = Error{Error::Kind::Network, text, text, text}}};
    }

    Report m_sample;
};

TIDEWATCH_TEST(TestHostileText)

} // namespace tidewatch::testing

#include "hostile_text_test.moc"
