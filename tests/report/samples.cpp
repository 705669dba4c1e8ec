#include "tests/report/samples.h"

#include "core/rules/churn/churn.h"
#include "tests/fixtures/tidb.h"
#include "tests/support/snapshots.h"

#include <QProcess>
#include <QStandardPaths>
#include <QXmlStreamReader>

namespace tidewatch::testing {

Report troubledReport(const QString& context)
{
    fixtures::Estate estate = fixtures::infrastructure() + fixtures::tidbCluster({.retiredTikv = {3}})
        + fixtures::bound(fixtures::claim("logs", "data", "20Gi"));
    estate.edit("Service", "db-tidb").annotate("example.com/pool", "blue");
    fixtures::awaitNodeResize(estate, "data", "40Gi", 7min);

    State state{.connection = {.phase = Connection::Phase::Live, .context = context, .server = "https://127.0.0.1:1"},
                .snapshot = snapshotOfEstate(estate)};
    state.parts = analyze(state.snapshot, state.now());
    Report report = reportOf(state);
    report.connectionFlags = QStringList{"--context", context};
    return report;
}

void addFight(Report& report, const QString& field, const QString& writer)
{
    const auto history = std::make_shared<History>();
    const auto churn = std::make_shared<ChurnDetail>();
    for (const Duration age : {39s, 9s}) {
        history->changes.append({.seen = report.time - age, .fields = {{field, field, {}}}});
        history->changes.append({.seen = report.time - age + 5ms, .fields = {{field, {}, field}}});
        churn->writerOfChange += {0, 1};
    }
    history->total = history->changes.size();
    churn->history = history;
    churn->writers = {{u"operator"_s, true}, {writer}};
    churn->coverage = {.watchedSince = report.time - 40s, .outages = {{report.time - 20s, report.time - 18s}}};
    report.findings.append({.rule = Rule::WriteChurn,
                            .verdict = Verdict::Fight,
                            .severity = Severity::Info,
                            .object = {"Service", "shop", "web"},
                            .summary = "Two writers fight.",
                            .fields = {{.path = field}},
                            .detail = churn});
}

Rendered renderedHtml(const QString& html)
{
    Rendered rendered;
    for (QXmlStreamReader reader(html); !reader.atEnd();
         rendered.error = reader.hasError() ? reader.errorString() : QString()) {
        reader.readNext();
        if (reader.isCharacters())
            rendered.text += reader.text();
        if (!reader.isStartElement())
            continue;
        QString element = reader.name().toString();
        for (const QXmlStreamAttribute& attribute : reader.attributes())
            element += u' ' + attribute.name().toString();
        rendered.elements.append(element);
        if (element == u"pre")
            rendered.code.append(reader.readElementText(QXmlStreamReader::IncludeChildElements).trimmed());
    }
    rendered.text = rendered.text.simplified();
    return rendered;
}

bool hasMarkdownRenderer()
{
    return !QStandardPaths::findExecutable("cmark-gfm").isEmpty();
}

Rendered renderedMarkdown(const QString& markdown)
{
    QProcess renderer;
    renderer.start("cmark-gfm",
                   QProcess::splitCommand(u"--unsafe -e table -e autolink -e strikethrough -e tasklist -e footnotes"));
    renderer.write(markdown.toUtf8());
    renderer.closeWriteChannel();
    renderer.waitForFinished(-1);
    return renderedHtml("<main>" + QString::fromUtf8(renderer.readAllStandardOutput()) + "</main>");
}

} // namespace tidewatch::testing
