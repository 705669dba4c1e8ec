// Linked into every program of the tsan preset. The system's Qt is not instrumented, so ThreadSanitizer cannot see that
// a queued call happens before its delivery, or a thread's end before wait() returns. This tells it.

#include <QCoreApplication>
#include <QThread>

#include <sanitizer/tsan_interface.h>

#include <utility>

extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);

// The linker's --wrap sends our calls of the symbol to wrappedName, and realName to Qt.
#define TIDEWATCH_WRAP(Result, Name, symbol, ...)                                                                      \
    Result real##Name(__VA_ARGS__) __asm__("__real_" symbol);                                                          \
    Result wrapped##Name(__VA_ARGS__) __asm__("__wrap_" symbol);                                                       \
    Result wrapped##Name(__VA_ARGS__)

namespace {

// A signal does not know which threads it will reach.
char anySignal;

/// Each thread has two places to order by: what was sent to it, and what it has done.
void* inboxOf(QThread* thread)
{
    return thread;
}

void* workOf(const QThread* thread)
{
    return const_cast<char*>(reinterpret_cast<const char*>(thread)) + sizeof(void*);
}

bool deliverInOrder(void** arguments)
{
    thread_local bool delivering = false;
    auto* event = static_cast<QEvent*>(arguments[1]);
    if (std::exchange(delivering, false)
        || (event->type() != QEvent::MetaCall && event->type() != QEvent::DeferredDelete))
        return false;
    QThread* thread = QThread::currentThread();
    __tsan_acquire(inboxOf(thread));
    __tsan_acquire(&anySignal);
    delivering = true;
    *static_cast<bool*>(arguments[2]) = QCoreApplication::sendEvent(static_cast<QObject*>(arguments[0]), event);
    __tsan_release(workOf(thread));
    return true;
}

[[maybe_unused]] const bool registered = QInternal::registerCallback(QInternal::EventNotifyCallback, deliverInOrder);

} // namespace

TIDEWATCH_WRAP(void, Activate, "_ZN11QMetaObject8activateEP7QObjectPKS_iPPv", QObject* sender, const QMetaObject* type,
               int signal, void** arguments)
{
    __tsan_release(&anySignal);
    // Qt copies the arguments of a queued signal in there, too late to be ordered.
    const bool copies = arguments && qApp && QThread::currentThread() != qApp->thread();
    if (copies)
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    realActivate(sender, type, signal, arguments);
    if (copies)
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

TIDEWATCH_WRAP(bool, Invoke,
               "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv",
               QObject* receiver, void* slot, Qt::ConnectionType type, void* result)
{
    QThread* thread = receiver->thread();
    __tsan_release(inboxOf(thread));
    if (type != Qt::BlockingQueuedConnection)
        return realInvoke(receiver, slot, type, result);
    // Qt frees the function in there, after the other thread has run it.
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    const bool invoked = realInvoke(receiver, slot, type, result);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    __tsan_acquire(workOf(thread));
    return invoked;
}

TIDEWATCH_WRAP(void, Start, "_ZN7QThread5startENS_8PriorityE", QThread* thread, QThread::Priority priority)
{
    QObject::connect(thread, &QThread::finished, [] { __tsan_release(workOf(QThread::currentThread())); });
    realStart(thread, priority);
}

TIDEWATCH_WRAP(bool, Wait, "_ZN7QThread4waitE14QDeadlineTimer", QThread* thread, QDeadlineTimer deadline)
{
    const bool ended = realWait(thread, deadline);
    if (ended)
        __tsan_acquire(workOf(thread));
    return ended;
}

TIDEWATCH_WRAP(bool, IsFinished, "_ZNK7QThread10isFinishedEv", const QThread* thread)
{
    const bool ended = realIsFinished(thread);
    if (ended)
        __tsan_acquire(workOf(thread));
    return ended;
}

// Before Qt writes to shared data it checks, with a relaxed load, that the other threads have let go of it.
TIDEWATCH_WRAP(int, Load, "__tsan_atomic32_load", const volatile int* value, int order)
{
    return realLoad(value, order == __ATOMIC_RELAXED ? __ATOMIC_ACQUIRE : order);
}

extern "C" const char* __tsan_default_options()
{
    // QProcess forks a program that has threads, and at once runs another in its place.
    return "die_after_fork=0";
}

extern "C" const char* __tsan_default_suppressions()
{
    // These libraries lock with bare futexes and atomics, so their own allocations and copies all look like races.
    return "called_from_lib:libQt6Core.so\n"
           "called_from_lib:libQt6Network.so\n"
           "called_from_lib:libQt6Test.so\n"
           "called_from_lib:libglib-2.0.so\n"
           "race:tzset_internal\n";
}
