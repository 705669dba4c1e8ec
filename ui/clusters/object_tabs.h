#pragma once

#include "ui/kit/page_host.h"

#include <QWidget>

class QBoxLayout;
class QPlainTextEdit;
class QStackedWidget;
class QTabBar;

namespace tidewatch {

class Button;

class Label;
class LogView;
struct LogOf;
struct Event;

/// An overview beside the events, the log and the YAML of one object. Those are read from the server, and only when
/// shown.
class ObjectTabs : public QWidget {
    Q_OBJECT
public:
    ObjectTabs(PageHost& host, QWidget* overview);

    /// Events are read again whenever `situation` is another one. An empty object has neither events nor YAML.
    void setObject(const ObjectRef& object, const QString& situation);
    /// The one to start with. Without a pod, there is no tab for it.
    void setLog(const LogOf& log);
    void showLog();

signals:
    /// The log or the YAML, whose lines are long, came into sight or left it.
    void wantsWidth(bool wide);

private:
    enum Tab { Overview, Events, Log, Yaml };

    void load();
    void showEvents(const Result<QList<std::shared_ptr<const Event>>>& events);
    void showYaml(const Result<QJsonObject>& object);

    PageHost& m_host;
    ObjectRef m_object;
    QString m_situation;
    std::unique_ptr<QObject> m_reading; ///< replacing it drops the answer that is on its way

    QTabBar* m_bar;
    Button* m_reload;
    Label* m_status;
    QStackedWidget* m_pages;
    QBoxLayout* m_events;
    LogView* m_log;
    QPlainTextEdit* m_yaml;
};

} // namespace tidewatch
