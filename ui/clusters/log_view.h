#pragma once

#include "core/sources/pod_log.h"
#include "ui/kit/page_host.h"

#include <QPointer>
#include <QWidget>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;

namespace tidewatch {

class Button;
class Label;

/// The end of a pod's log, current or previous. It is read only while in sight, and then again and again.
class LogView : public QWidget {
public:
    explicit LogView(PageHost& host);

    /// Call it whenever the state has changed. `first` is the log to start with, if its pod is another one than before.
    void present(const LogOf& first);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    LogOf chosen() const;
    void ask();
    void showAnswer();
    void showLines();

    PageHost& m_host;
    ObjectRef m_pod;
    QPointer<QObject> m_session;
    std::unique_ptr<QObject> m_asking; ///< the session asks for as long as it lives
    QStringList m_lines;
    QComboBox* m_container;
    Button* m_previous;
    Button* m_current;
    QLineEdit* m_search;
    Label* m_matches;
    Label* m_status;
    QPlainTextEdit* m_text;
};

/// The log that most likely tells why the pod is as it is.
LogOf likelyLogOf(const Snapshot& snapshot, const ObjectRef& pod);

} // namespace tidewatch
