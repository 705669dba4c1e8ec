#include "app/common/interrupts.h"

#include <QSocketNotifier>

#include <csignal>
#include <unistd.h>

namespace tidewatch {
namespace {

int interruptPipe[2];

void noteInterrupt(int)
{
    std::ignore = write(interruptPipe[1], "!", 1);
}

} // namespace

void onInterrupt(QObject* context, const std::function<void()>& interrupted)
{
    if (pipe(interruptPipe) != 0)
        return;
    auto* notifier = new QSocketNotifier(interruptPipe[0], QSocketNotifier::Read, context);
    QObject::connect(notifier, &QSocketNotifier::activated, context, [notifier, interrupted] {
        notifier->setEnabled(false);
        interrupted();
    });

    struct sigaction action { };
    action.sa_handler = noteInterrupt;
    action.sa_flags = int(SA_RESETHAND | SA_RESTART);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        sigaction(signal, &action, nullptr);
    // A reader that has gone, as after "| head", is no reason to abandon a plan half-way.
    std::signal(SIGPIPE, SIG_IGN);
}

} // namespace tidewatch
