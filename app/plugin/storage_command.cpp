#include "app/plugin/command.h"
#include "app/plugin/console.h"
#include "app/plugin/waiting.h"
#include "core/report/report.h"
#include "core/report/storage.h"

#include <QJsonArray>

namespace tidewatch::plugin {
namespace {

void printVolumes(const QList<StoredVolume>& volumes, const StorageTotals& totals, bool withContext)
{
    if (volumes.isEmpty())
        return out().print({"No database has a PVC here, and none is left over."});
    const QList<QStringList> words = inWords(volumes, withContext);
    QList<Line> rows;
    for (qsizetype index = 0; index < volumes.size(); ++index) {
        const bool urgent = volumes[index].outlook && volumes[index].outlook->verdict();
        Line& row = rows.emplace_back();
        for (const QString& cell : words[index + 1])
            row.append({cell, urgent ? Style::Yellow : Style::Plain});
    }
    out().table(words.first(), rows);
    out().print();
    out().paragraph("", describe(totals));
}

Exit storage(const Invocation& invocation)
{
    const Result<Prices> prices = parsePrices(invocation.flags.values("price"));
    if (!prices)
        return fail(prices.error());
    const bool several = invocation.contexts.size() > 1;
    QList<StoredVolume> volumes;
    QStringList notes;
    bool complete = true;
    for (SessionOptions options : invocation.contexts) {
        options.watch = false;
        options.depth = Depth::Everything;
        const Session session(options);
        if (const Result<> loaded = waitUntilLoaded(session); !loaded)
            return fail(loaded.error());
        waitForAnswers(session);
        volumes += storedVolumes(session.state());
        const Report report = reportOf(session.state());
        complete &= report.isComplete();
        const QString place = several ? report.context + ": " : QString();
        for (const Gap& gap : report.gaps)
            notes.append(place + gap.describe() + ", so volumes may be missing here.");
        for (const QString& note : report.notes)
            notes.append(place + note);
    }
    sortByUrgency(volumes);
    const StorageTotals totals = totalsOf(volumes, *prices);

    if (invocation.output == Output::Json) {
        QJsonObject document = toJson(volumes, totals);
        document.insert("complete", complete);
        document.insert("notes", QJsonArray::fromStringList(notes));
        out().json(document);
        return Exit::Ok;
    }
    if (invocation.output == Output::Markdown) {
        out().document(toMarkdown(inWords(volumes, several), QStringList{describe(totals)} + notes));
        return Exit::Ok;
    }
    if (invocation.output == Output::Csv)
        out().document(toCsv(volumes));
    else
        printVolumes(volumes, totals, several);
    for (const QString& note : std::as_const(notes))
        err().paragraph({"note: ", Style::Dim}, note);
    return Exit::Ok;
}

} // namespace

Command storageCommand()
{
    return {.name = "storage",
            .summary = "List the databases' volumes, with how full they are, when they fill, and what is left over.",
            .examples = "  # What fills next?\n"
                        "  kubectl tidewatch storage -A\n"
                        "  # What the leftovers cost a month, for a spreadsheet\n"
                        "  kubectl tidewatch storage -A --price gp3=0.08 -o csv",
            .options
            = {{"price", "What one GiB of a StorageClass costs a month. Repeat it for each class.", "CLASS=AMOUNT"}},
            .run = storage,
            .outputs = {Output::Table, Output::Json, Output::Markdown, Output::Csv},
            .takesSeveralContexts = true};
}

} // namespace tidewatch::plugin
