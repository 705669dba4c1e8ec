#include "core/rules/disks/forecast.h"
#include "tests/support/suite.h"

#include <cmath>
#include <random>

namespace tidewatch::testing {
namespace {

/// A disk's past, in GiB and days.
struct Past {
    double days = 7;
    double growth = 0;
    double tooth = 0; ///< what a compaction frees
    double toothDays = 0.25;
    double phase = 0;
    double noise = 0;
    double step = 0; ///< an import, or below zero what a restart frees
    double stepAgo = 2;
    double expansionAgo = -1;
    double growthEndedAgo = 0;
    double growthBeganAgo = 100;
    double hoursSeenEachDay = 24;

    QList<DiskHistory::Sample> samples(std::mt19937& random) const
    {
        std::normal_distribution<double> jitter;
        QList<DiskHistory::Sample> series;
        for (int minutes = int(days * 24 * 60); minutes >= 0; minutes -= 30) {
            const double ago = minutes / 1440.0;
            const double capacity = ago < expansionAgo || expansionAgo < 0 ? 2000 : 1000;
            // ext4 holds 5% back.
            const double taken = 500 + capacity * 0.05 - growth * std::clamp(ago, growthEndedAgo, growthBeganAgo)
                + tooth * (1 - std::fmod(ago / toothDays + phase, 1)) + (ago < stepAgo ? step : 0)
                + noise * jitter(random);
            if (std::fmod(ago, 1) * 24 < hoursSeenEachDay)
                series.append({Time(1000h - std::chrono::minutes(minutes)), qint64(capacity * (1 << 30)),
                               qint64((capacity - taken) * (1 << 30))});
        }
        return series;
    }
};

} // namespace

class ForecastTest : public QObject {
    Q_OBJECT
    std::mt19937 m_random{7};

    double growthOf(const Past& past)
    {
        return disks::steadyGrowth(past.samples(m_random)).value_or(disks::Trend()).bytesPerDay / (1 << 30);
    }
    double between(double least, double most) { return std::uniform_real_distribution(least, most)(m_random); }

private slots:
    void growth_data()
    {
        QTest::addColumn<Past>("past");
        QTest::addColumn<int>("expected");
        QTest::newRow("steady") << Past{.growth = 10} << 10;
        QTest::newRow("one day of it") << Past{.days = 1, .growth = 10} << 10;
        QTest::newRow("under compaction") << Past{.growth = 10, .tooth = 8} << 10;
        QTest::newRow("through an expansion") << Past{.growth = 10, .expansionAgo = 3} << 10;
        QTest::newRow("through a restart") << Past{.growth = 10, .step = -8} << 10;
        QTest::newRow("since two days") << Past{.growth = 10, .growthBeganAgo = 2} << 10;
        QTest::newRow("seen in working hours") << Past{.growth = 10, .hoursSeenEachDay = 8} << 10;
        QTest::newRow("half a day is too little") << Past{.days = 0.5, .growth = 10} << 0;
        QTest::newRow("flat") << Past{} << 0;
        QTest::newRow("shrinking") << Past{.growth = -10} << 0;
        QTest::newRow("compaction alone") << Past{.tooth = 30} << 0;
        QTest::newRow("a tooth of four days") << Past{.tooth = 100, .toothDays = 4} << 0;
        QTest::newRow("an expansion alone") << Past{.expansionAgo = 1} << 0;
        QTest::newRow("an import") << Past{.step = 200, .stepAgo = 1} << 0;
        QTest::newRow("growth that has stopped") << Past{.growth = 10, .growthEndedAgo = 2.5} << 0;
    }
    void growth()
    {
        QFETCH(Past, past);
        QFETCH(int, expected);
        QCOMPARE(qRound(growthOf(past)), expected);
    }

    void aDiskThatDoesNotGrowHasNoTrend()
    {
        int trends = 0;
        for (int round = 0; round < 2000; ++round) {
            const double days = between(1, 7);
            const Past past{.days = days,
                            .tooth = between(0, 50),
                            .toothDays = between(0.05, days / 2),
                            .phase = between(0, 1),
                            .noise = between(0, 1),
                            .step = between(-50, 50),
                            .stepAgo = between(0, days),
                            .expansionAgo = between(-days, days)};
            // At this pace, the 200 GiB that are left before it is low would go in a week.
            trends += growthOf(past) > 200.0 / 7 ? 1 : 0;
        }
        QCOMPARE(trends, 0);
    }

    void aWeekOfGrowthIsMeasuredClosely()
    {
        QList<double> errors;
        for (int round = 0; round < 2000; ++round) {
            const double growth = between(2, 40);
            const Past past{.growth = growth,
                            .tooth = between(0, growth),
                            .toothDays = between(0.05, 1),
                            .phase = between(0, 1),
                            .noise = between(0, growth / 20),
                            .expansionAgo = between(-7, 7)};
            errors.append(std::abs(growthOf(past) / growth - 1));
        }
        std::ranges::sort(errors);
        qInfo("error: median %.3f, 95th percentile %.3f, missed %d", errors[1000], errors[1900],
              int(errors.count(1.0)));
        QVERIFY(errors[1000] < 0.03 && errors[1900] < 0.15);
    }
};

TIDEWATCH_TEST(ForecastTest)

} // namespace tidewatch::testing

#include "forecast_test.moc"
