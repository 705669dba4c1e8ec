#include "ui/clusters/object_tabs.h"

#include "core/base/text.h"
#include "core/io/yaml_writer.h"
#include "core/mirror/records/event.h"
#include "core/session/session.h"
#include "ui/clusters/log_view.h"
#include "ui/widgets/button.h"
#include "ui/widgets/layout.h"

#include <QJsonObject>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QStackedWidget>
#include <QTabBar>

namespace tidewatch {
namespace {

constexpr qsizetype mostEventsShown = 30;

QWidget* paddedScroll(QWidget* content)
{
    auto* lines = vbox({content, BoxItem::filler()}, 0);
    lines->setContentsMargins(space::large, space::medium, space::large, space::medium);
    return scrolling(asWidget(lines));
}

QWidget* eventLine(const Event& event, Time now)
{
    const QString times = event.count > 1 ? u", %1 times"_s.arg(event.count) : QString();
    const QString title = u"%1, %2 ago%3"_s.arg(event.reason, describeDuration(now - event.lastSeen), times);
    QWidget* heading = glyphLine(event.warning ? Tone::Warning : Tone::Neutral, title);
    return asWidget(vbox({heading, new Label(event.message, TextStyle::Small, Ink::Muted)}, 2));
}

} // namespace

ObjectTabs::ObjectTabs(PageHost& host, QWidget* overview)
    : m_host(host)
    , m_bar(new QTabBar)
    , m_reload(new Button(u"Reload"_s, Button::Role::Quiet))
    , m_status(new Label({}, TextStyle::Body, Ink::Muted))
    , m_pages(new QStackedWidget)
    , m_events(vbox(space::medium))
    , m_log(new LogView(host))
    , m_yaml(new QPlainTextEdit)
{
    m_bar->setObjectName("object-tabs");
    m_bar->setFont(fontOf(TextStyle::Strong));
    m_bar->setExpanding(false);
    m_bar->setUsesScrollButtons(false);
    for (const QString& title : {u"Overview"_s, u"Events"_s, u"Log"_s, u"YAML"_s})
        m_bar->addTab(title);
    m_yaml->setObjectName("yaml");
    m_bar->setAccessibleName(u"About the selected object"_s);
    m_yaml->setAccessibleName(u"YAML"_s);
    m_yaml->setReadOnly(true);
    m_yaml->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_yaml->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_yaml->setFrameShape(QFrame::NoFrame);
    m_yaml->setFont(fontOf(TextStyle::Code));
    m_yaml->document()->setDocumentMargin(space::medium);
    m_status->setContentsMargins(space::large, space::medium, space::large, 0);

    m_pages->addWidget(paddedScroll(overview));
    m_pages->addWidget(paddedScroll(asWidget(m_events)));
    m_pages->addWidget(m_log);
    m_pages->addWidget(m_yaml);

    auto* top = hbox({{m_bar, 1}, m_reload});
    top->setContentsMargins(space::tight, 0, space::small, 0);
    vbox({top, divider(), m_status, {m_pages, 1}}, 0, this);

    connect(m_bar, &QTabBar::currentChanged, this, &ObjectTabs::load);
    connect(m_bar, &QTabBar::currentChanged, this, [this](int tab) { emit wantsWidth(tab == Log || tab == Yaml); });
    connect(m_reload, &Button::clicked, this, &ObjectTabs::load);
    load();
}

void ObjectTabs::setObject(const ObjectRef& object, const QString& situation)
{
    const bool another = std::exchange(m_object, object) != object;
    const bool moved = std::exchange(m_situation, situation) != situation;
    if (another) {
        clearLayout(m_events);
        m_yaml->clear();
    }
    if (another || (moved && m_bar->currentIndex() == Events))
        load();
}

void ObjectTabs::setLog(const LogOf& log)
{
    const bool hasLog = !log.pod.name.isEmpty();
    if (!hasLog && m_bar->currentIndex() == Log)
        m_bar->setCurrentIndex(Overview);
    if (m_bar->isTabVisible(Log) != hasLog)
        m_bar->setTabVisible(Log, hasLog);
    m_log->present(log);
}

void ObjectTabs::showLog()
{
    if (m_bar->isTabVisible(Log))
        m_bar->setCurrentIndex(Log);
}

void ObjectTabs::load()
{
    const int tab = m_bar->currentIndex();
    m_pages->setCurrentIndex(tab);
    m_reload->setVisible(tab == Events || tab == Yaml);
    m_reading = std::make_unique<QObject>();
    Session* session = m_host.session();
    if (tab == Overview || tab == Log)
        return m_status->showText({});
    if (!session || m_object.name.isEmpty())
        return m_status->showText(u"There is no object to read."_s);

    const bool blank = tab == Events ? m_events->isEmpty() : m_yaml->document()->isEmpty();
    m_status->showText(blank ? u"Reading %1 %2…"_s.arg(m_object.kind, m_object.name) : QString());
    if (tab == Events)
        session->readEvents(m_object, m_reading.get(), [this](const auto& events) { showEvents(events); });
    else
        session->readObject(m_object, m_reading.get(), [this](const auto& object) { showYaml(object); });
}

void ObjectTabs::showEvents(const Result<QList<std::shared_ptr<const Event>>>& events)
{
    clearLayout(m_events);
    if (!events)
        return m_status->showText("The events could not be read: " + events.error().message());
    for (const std::shared_ptr<const Event>& event : events->mid(0, mostEventsShown))
        m_events->addWidget(eventLine(*event, m_host.state().now()));
    m_status->showText(events->isEmpty() ? u"%1 %2 has no recent events."_s.arg(m_object.kind, m_object.name)
                                         : QString());
}

void ObjectTabs::showYaml(const Result<QJsonObject>& object)
{
    if (!object) {
        m_yaml->clear();
        return m_status->showText("The object could not be read: " + object.error().message());
    }
    // As kubectl does: they are longer than all the rest.
    QJsonObject shown = *object;
    QJsonObject metadata = shown.value("metadata"_L1).toObject();
    metadata.remove("managedFields"_L1);
    shown.insert("metadata"_L1, metadata);
    const int scrolled = m_yaml->verticalScrollBar()->value();
    m_yaml->setPlainText(withControlsSpeltOut(toYaml(shown)));
    m_yaml->verticalScrollBar()->setValue(scrolled);
    m_status->showText({});
}

} // namespace tidewatch
