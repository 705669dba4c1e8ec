#pragma once

#include <QFutureWatcher>

namespace tidewatch {

/// Calls `done` with the result on the thread of `receiver`, unless that is gone by then or the work was cancelled.
/// QFuture::then() with a context object would not notice its end before Qt 6.6.
template <typename T, typename Done>
void whenDone(const QFuture<T>& future, QObject* receiver, Done done)
{
    auto* watcher = new QFutureWatcher<T>(receiver);
    QObject::connect(watcher, &QFutureWatcherBase::finished, receiver, [watcher, done = std::move(done)] {
        watcher->deleteLater();
        if (!watcher->isCanceled())
            done(watcher->result());
    });
    watcher->setFuture(future);
}

} // namespace tidewatch
