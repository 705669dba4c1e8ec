#include "core/base/quantity.h"
#include "tests/sandbox/sandbox.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>

namespace tidewatch::testing {
namespace {

QString randomDigits(QRandomGenerator& random, int most)
{
    QString digits;
    for (int count = random.bounded(1, most + 1); count > 0; --count)
        digits += QString::number(random.bounded(10));
    return digits;
}

/// Up to some petabytes, and now and then misspelt.
QString randomSize(QRandomGenerator& random)
{
    static const QStringList suffixes{"",   "n",  "u",  "m",  "k",   "M",  "G",    "T",    "Ki",
                                      "Mi", "Gi", "Ti", "e0", "e3",  "E9", "e+6",  "e-2",  "K",
                                      "GB", "gi", "mi", "i",  " Gi", "e",  "Gie3", "e1.5", ",5Gi"};
    QString size = (random.bounded(8) == 0 ? "+" : "") + QString::number(random.bounded(1, 5000));
    if (random.bounded(2) == 0)
        size += u'.' + randomDigits(random, 12);
    return size + suffixes[random.bounded(int(suffixes.size()))];
}

} // namespace

class QuantityTest : public QObject {
    Q_OBJECT

    sandbox::Sandbox m_sandbox;

    sandbox::Reply dryRun(const QString& path, const fixtures::Manifest& object) const
    {
        return m_sandbox.api().send("POST", "/api/v1/namespaces/default/" + path + "?dryRun=All",
                                    fixtures::Manifest(object).remove("metadata.uid").bytes());
    }

    /// The size as the server would store it; empty if it cannot read it.
    QString stored(const QString& size) const
    {
        const sandbox::Reply reply = dryRun("persistentvolumeclaims", fixtures::claim("default", "probe", size));
        return reply.ok() ? reply.object.text("spec.resources.requests.storage") : QString();
    }

    /// A LimitRange is valid only if its minimum is not above its maximum, so the server does the comparing.
    bool isAtMost(const QString& a, const QString& b) const
    {
        fixtures::Manifest range("v1", "LimitRange", "default", "probe");
        range.set("spec.limits[0].type", "PersistentVolumeClaim")
            .set("spec.limits[0].min.storage", a)
            .set("spec.limits[0].max.storage", b);
        return dryRun("limitranges", range).ok();
    }

private slots:
    void initTestCase()
    {
        TIDEWATCH_REQUIRE_SANDBOX();
        TIDEWATCH_VERIFY_OK(m_sandbox.start({.crds = sandbox::Crds::None}));
    }

    void readsAndWritesSizesAsTheServerDoes()
    {
        QRandomGenerator random(20'260'101);
        QStringList sizes{"20G", "20Gi", "1.5Gi", "1.1Gi", "1024Mi", "1E",   "1E3",   "1Ei", "7Ei", "9Ei",
                          "2Pi", ".5Gi", "5.Gi",  "007Gi", "1n",     "0x10", "1_000", "Gi1", "1..5"};
        while (sizes.size() < 400)
            sizes.append(randomSize(random));
        int valid = 0;
        for (const QString& size : std::as_const(sizes)) {
            const std::optional<Quantity> ours = Quantity::parse(size);
            const QString theirs = stored(size);
            const QByteArray both = (size + " is stored as \"" + theirs + '"').toUtf8();
            QVERIFY2(ours.has_value() == !theirs.isEmpty(), both);
            if (!ours)
                continue;
            ++valid;
            QVERIFY2(Quantity::parse(theirs) == ours, both);
            QVERIFY2(isAtMost(ours->toString(), size) && isAtMost(size, ours->toString()),
                     both + ", and written as " + ours->toString().toUtf8());
        }
        QVERIFY(valid > 200 && valid < sizes.size() - 50);
    }

    void ordersSizesAsTheServerDoes()
    {
        const QStringList close{"20G",     "20Gi", "21474836480",   "21474836481", "21474836479999m",
                                "20480Mi", "2e10", "19.999999999Gi"};
        for (const QString& a : close) {
            for (const QString& b : close)
                QVERIFY2(isAtMost(a, b) == (Quantity::parse(a) <= Quantity::parse(b)), qPrintable(a + " and " + b));
        }
    }
};

TIDEWATCH_TEST(QuantityTest)

} // namespace tidewatch::testing

#include "quantity_test.moc"
