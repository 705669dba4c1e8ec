#pragma once

#include "core/domain/action_request.h"

#include <QObject>
#include <QPointer>

namespace tidewatch {

class Banners;
class FixDialog;
class Fleet;
class SessionLink;

/// The one fix at a time: whether it may start, its dialog, and its banner while that is hidden.
class FixDesk : public QObject {
    Q_OBJECT

public:
    FixDesk(const Fleet& fleet, Banners& banners);

    /// Null unless a fix is under review, running, or showing its outcome.
    FixDialog* dialog() const;
    bool isRunning() const;
    QString whyActionsAreOff(const SessionLink& link) const;
    /// In the context in focus.
    void review(const ActionRequest& request);
    void showBanner();

signals:
    void stageChanged();
    void ended(const QString& title, const QString& text);

private:
    void bringBack();
    void drop();

    const Fleet& m_fleet;
    Banners& m_banners;
    QPointer<FixDialog> m_fix;
    QString m_context;
};

} // namespace tidewatch
