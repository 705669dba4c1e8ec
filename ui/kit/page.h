#pragma once

#include "ui/kit/page_host.h"

#include <QWidget>

namespace tidewatch {

/// In the side bar's order.
enum class PageId { Fleet, Clusters, Services, Churn, Expansions, Claims, Journal };
/// The word of `--view`, which also names the page's icon.
QString toString(PageId id);
std::optional<PageId> parsePageId(QStringView name);
PageId pageOf(Rule rule);

/// What the side bar shows beside a page's name.
struct PageCount {
    int count = 0;
    Tone worst = Tone::Neutral;

    void add(Tone tone, int more = 1)
    {
        count += more;
        worst = std::min(worst, tone);
    }
};

/// One entry of the side bar. It lives as long as the window, through every change of context. Most pages derive from
/// TablePage.
class Page : public QWidget {
    Q_OBJECT
public:
    PageId id() const { return m_id; }

    /// host().state() has changed, or whether actions are off, or the settings. A part in `changedParts` that the
    /// state lacks is gone.
    virtual void refresh(const QStringList& changedParts) = 0;
    virtual void setFilter(const QString& text) = 0;
    virtual PageCount count() const = 0;

    virtual bool shows(const ObjectRef& object) const = 0;
    /// The filter has been cleared by then.
    virtual void reveal(const ObjectRef& object) = 0;

    /// While this holds and nothing has been read, the window shows the state of the connection in its place.
    virtual bool needsConnection() const { return true; }
    /// Files dropped on the window go to the first page that takes them.
    virtual bool takesFiles() const { return false; }
    /// With no path, it lets go of those that it has.
    virtual void openFiles(const QStringList& /*paths*/) { }

signals:
    /// count() or needsConnection() changed, other than in refresh().
    void changed();

protected:
    Page(PageId id, PageHost& host);
    PageHost& host() const { return m_host; }

private:
    PageId m_id;
    PageHost& m_host;
};

/// Every page that shows one context, in any order.
QList<Page*> createPages(PageHost& host);

} // namespace tidewatch
