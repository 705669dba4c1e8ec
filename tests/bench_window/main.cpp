// The real window, with a stopwatch: tidewatch-bench-window KUBECONFIG [SECONDS]
// It prints "drawn", "rows" and "live" as it starts. Then it works the tables for so long, and prints what it saw.

#include "models/row_model.h"
#include "ui/kit/table_page.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QJsonDocument>
#include <QLineEdit>
#include <QScrollBar>
#include <QTest>

#include <cstdio>
#include <ctime>
#include <future>
#include <thread>

using namespace tidewatch;

namespace {

void announce(const QByteArray& line)
{
    std::printf("%s\n", line.constData());
    std::fflush(stdout);
}

Duration cpuOfThisThread()
{
    timespec spent{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    return std::chrono::round<Duration>(std::chrono::seconds(spent.tv_sec) + std::chrono::nanoseconds(spent.tv_nsec));
}

TableView* tableOf(const MainWindow& window)
{
    const auto* page = qobject_cast<TablePage*>(window.currentPage());
    return page ? page->table() : nullptr;
}

/// Announces each stage when it reaches the screen.
class StartWatcher : public QObject {
public:
    explicit StartWatcher(const MainWindow& window)
        : m_window(window)
    {
        qApp->installEventFilter(this);
    }
    bool isLive() const { return m_stage == 3; }

private:
    bool eventFilter(QObject* watched, QEvent* event) override
    {
        if (event->type() != QEvent::Paint)
            return false;
        const TableView* table = tableOf(m_window);
        const bool rows = watched == table->viewport() && table->model()->rowCount() > 0;
        const bool live = rows && m_window.state().connection.phase == Connection::Phase::Live;
        static const QByteArrayList stages{"drawn", "rows", "live"};
        while (m_stage < 1 + int(rows) + int(live))
            QTimer::singleShot(0, qApp, [stage = stages[m_stage++]] { announce(stage); });
        return false;
    }

    const MainWindow& m_window;
    int m_stage = 0;
};

/// How long the machine keeps a thread waiting that has nothing to do.
Duration longestWaitOfAnIdleThread(Duration span)
{
    Duration longest{};
    for (const kube::Stopwatch whole; whole.elapsed() < span;) {
        const kube::Stopwatch nap;
        std::this_thread::sleep_for(2ms);
        longest = std::max(longest, nap.elapsed());
    }
    return longest;
}

/// Types, sorts, scrolls and turns pages, ten times a second, and times the event loop meanwhile.
class BusyUser : public QObject {
public:
    explicit BusyUser(MainWindow& window)
        : m_window(window)
    {
        connect(tableOf(window)->rows(), &QAbstractItemModel::dataChanged, this, &BusyUser::readStamps);
        m_pulse.setTimerType(Qt::PreciseTimer);
        m_pulse.callOnTimeout(this, &BusyUser::notePulse);
        m_pulse.start(2ms);
        m_sincePulse.start();
        m_hands.callOnTimeout(this, &BusyUser::act);
        m_hands.start(100ms);
    }

    QJsonObject findings() const
    {
        return {{"stamps", int(m_stamps.size())},
                {"longestDelay", int(m_longestDelay.count())},
                {"longestStall", int(m_longestStall.count())},
                {"longestWork", int(m_longestWork.count())}};
    }

private:
    void notePulse()
    {
        m_longestStall = std::max(m_longestStall, Duration(m_sincePulse.restart()));
        const Duration cpu = cpuOfThisThread();
        m_longestWork = std::max(m_longestWork, cpu - std::exchange(m_cpuAtPulse, cpu));
    }

    void readStamps(const QModelIndex& first, const QModelIndex& last)
    {
        for (int column = first.column(); column <= last.column(); ++column) {
            const QString text = RowModel::cellAt(first.siblingAtColumn(column)).text.section("sent-", 1);
            if (!text.isEmpty() && !m_stamps.contains(text)) {
                m_stamps.insert(text);
                m_longestDelay = std::max(m_longestDelay, localNow() - Time(Duration(text.toLongLong())));
            }
        }
    }

    void act()
    {
        constexpr int stepsPerPage = 20;
        const QByteArray pages = "24567"; // those whose tables grow with the estate
        const QString typed = "team-004";
        auto* filter = m_window.findChild<QLineEdit*>("filter");
        TableView* table = tableOf(m_window);
        const int step = m_steps % stepsPerPage;
        if (step == 0) {
            QTest::keyClick(&m_window, pages[m_steps / stepsPerPage % pages.size()]);
        } else if (step <= typed.size()) {
            filter->setText(typed.first(step));
        } else if (step == typed.size() + 1) {
            filter->clear();
        } else if (step % 2 == 0) {
            table->sortByColumn(m_steps / 2 % table->model()->columnCount(), Qt::SortOrder(m_steps / 4 % 2));
        } else {
            table->verticalScrollBar()->setValue(table->verticalScrollBar()->maximum() * step / stepsPerPage);
        }
        ++m_steps;
    }

    MainWindow& m_window;
    QTimer m_pulse;
    QTimer m_hands;
    QElapsedTimer m_sincePulse;
    Duration m_cpuAtPulse = cpuOfThisThread();
    int m_steps = 0;
    QSet<QString> m_stamps;
    Duration m_longestDelay{};
    Duration m_longestStall{};
    Duration m_longestWork{};
};

void runEventsFor(Duration span)
{
    QEventLoop loop;
    QTimer::singleShot(span, &loop, &QEventLoop::quit);
    loop.exec();
}

} // namespace

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    WindowOptions options{.view = "clusters"}; // the first page with a row for each cluster
    options.session.connection.kubeconfig = arguments.value(1);
    MainWindow window(options);
    {
        const StartWatcher watcher(window);
        window.show();
        window.activateWindow();
        while (!watcher.isLive())
            runEventsFor(50ms);
    }
    if (const std::chrono::seconds span(arguments.value(2).toInt()); span > 0s) {
        const BusyUser user(window);
        std::future<Duration> idleWait = std::async(std::launch::async, longestWaitOfAnIdleThread, span);
        runEventsFor(span);
        QJsonObject findings = user.findings();
        findings["longestIdleWait"] = int(idleWait.get().count());
        announce("busy " + QJsonDocument(findings).toJson(QJsonDocument::Compact));
    }
    return QApplication::exec();
}
