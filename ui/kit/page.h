#pragma once

#include "ui/kit/page_host.h"

#include <QWidget>

namespace tidewatch {

struct Picture;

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
    /// Those whose findings it shows.
    const QList<Rule>& rules() const { return m_rules; }

    /// host().state() has changed, or whether actions are off, or the settings. A part in `changedParts` that the
    /// state lacks is gone.
    virtual void refresh(const QStringList& changedParts) = 0;
    virtual void setFilter(const QString& text) = 0;
    virtual PageCount count() const = 0;

    virtual bool shows(const ObjectRef& object) const = 0;
    /// The filter has been cleared by then.
    virtual void reveal(const ObjectRef& object) = 0;
    virtual bool showsFinding(const Finding& finding) const
    {
        return m_rules.contains(finding.rule) && shows(finding.object);
    }
    virtual void revealFinding(const Finding& finding) { reveal(finding.object); }
    /// A second copy of what it draws of a finding, for the Problems page. That `host` may show any open context.
    virtual Picture makePicture(PageHost& host);

    /// Until this holds, the window shows the state of the connection in its place.
    virtual bool isReady() const;
    /// Whether the side bar has it now.
    virtual bool isOffered() const { return true; }
    /// It shows every open context, and says itself how each is connected.
    virtual bool spansContexts() const { return false; }
    /// Files dropped on the window go to the first page that takes them.
    virtual bool takesFiles() const { return false; }
    /// With no path, it lets go of those that it has.
    virtual void openFiles(const QStringList& /*paths*/) { }
    virtual void chooseFiles() { }

signals:
    /// count() or isReady() changed, other than in refresh().
    void changed();

protected:
    /// `view` is the word of `--view`. It is also its object name, its title and its icon in resources/icons.
    Page(const char* view, PageHost& host, QList<Rule> rules = {});
    PageHost& host() const { return m_host; }

private:
    PageHost& m_host;
    QList<Rule> m_rules;
};

} // namespace tidewatch
