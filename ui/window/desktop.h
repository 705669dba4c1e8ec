#pragma once

#include <QDBusVariant>
#include <QObject>

#include <optional>

namespace tidewatch {

/// What the window asks of the desktop, over the session bus. Without a bus it does nothing. Nothing here waits.
class Desktop : public QObject {
    Q_OBJECT
public:
    Desktop();
    ~Desktop() override;

    /// Both stay text.
    void notify(const QString& title, const QString& text);
    /// Empty while the desktop has not said.
    std::optional<bool> prefersDark() const { return m_prefersDark; }

signals:
    void preferenceChanged();

private slots:
    void takeSetting(const QString& group, const QString& key, const QDBusVariant& value);

private:
    QString m_bus;
    std::optional<bool> m_prefersDark;
};

} // namespace tidewatch
