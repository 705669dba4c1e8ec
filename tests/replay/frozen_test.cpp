#include "tests/support/files.h"
#include "tests/support/plugin.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QSet>

namespace tidewatch::testing {

/// Every word of `scan -o json` over the recordings and a dump. `TIDEWATCH_REFREEZE=1` saves it anew.
class FrozenScansTest : public QObject {
    Q_OBJECT
    const QDir m_source{TIDEWATCH_SOURCE_DIR};

    /// A line for each cluster and finding, and one for the rest, so that a diff shows what changed.
    static QByteArrayList linesOfScan(const QStringList& flags)
    {
        QJsonObject scan = runPlugin({}, QStringList{"scan", "-o", "json"} + flags).json();
        scan.remove("notes"); // each kind that is newer than a file adds to them
        QByteArrayList lines;
        for (const char* list : {"clusters", "findings"}) {
            for (const auto& item : scan.take(list).toArray())
                lines.append(QJsonDocument(item.toObject()).toJson(QJsonDocument::Compact));
        }
        return lines << QJsonDocument(scan).toJson(QJsonDocument::Compact);
    }

    void compare(const QString& name, QByteArrayList lines) const
    {
        // A long recording says the same of most objects at most moments.
        QSet<QByteArray> seen;
        lines.removeIf([&](const QByteArray& line) {
            const bool repeated = seen.contains(line);
            seen.insert(line);
            return repeated;
        });
        const QString path = m_source.filePath("tests/replay/frozen/" + name + ".jsonl");
        const QByteArray text = lines.join('\n').replace(TIDEWATCH_SOURCE_DIR "/", "") + '\n';
        if (qEnvironmentVariableIsSet("TIDEWATCH_REFREEZE"))
            QVERIFY(storeFile(path, text));
        const QByteArrayList actual = text.split('\n');
        const QByteArrayList frozen = fileContent(path).split('\n');
        for (qsizetype line = 0; line < std::max(actual.size(), frozen.size()); ++line) {
            QVERIFY2(actual.value(line) == frozen.value(line),
                     QByteArray("\nnow:    " + actual.value(line) + "\nfrozen: " + frozen.value(line)));
        }
    }

private slots:
    void recording_data()
    {
        QTest::addColumn<QFileInfo>("file");
        for (const char* folder : {"tests/real/recordings", "tests/replay/samples", "resources/demo"}) {
            for (const QFileInfo& file : QDir(m_source.filePath(folder)).entryInfoList({"*.tidewatch"}))
                QTest::newRow(qPrintable(file.completeBaseName())) << file;
        }
    }
    void recording()
    {
        QFETCH(QFileInfo, file);
        QByteArrayList lines;
        const QByteArray moments = fileContent(file.dir().filePath(file.completeBaseName() + ".json"));
        for (const auto& entry : QJsonDocument::fromJson(moments)["moments"].toArray()) {
            const QJsonValue moment = entry;
            lines += linesOfScan(QStringList{"--from", file.filePath(), "--at", moment["at"].toString()}
                                 + moment["flags"].toVariant().toStringList());
        }
        compare(file.completeBaseName(), lines + linesOfScan({"--from", file.filePath()}));
    }

    void dump()
    {
        const QStringList flags{"--from", m_source.filePath("tests/replay/samples/three-operators.json.gz")};
        compare("three-operators", linesOfScan(flags) + linesOfScan(flags + QStringList{"--whole-dump"}));
    }
};

TIDEWATCH_TEST(FrozenScansTest)

} // namespace tidewatch::testing

#include "frozen_test.moc"
