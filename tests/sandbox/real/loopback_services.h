#pragma once

#include "tests/sandbox/backends/pd_state.h"

#include <QJsonObject>
#include <QUrl>

#include <functional>

class QObject;

// Both listen on fixed ports of 127.0.0.1, so they are for an isolated process only. They live as long as `parent`,
// and run on its thread. False if the port cannot be had.
namespace tidewatch::sandbox {

using NameResolver = std::function<QString(const QString& name)>;
/// A DNS server that knows an IPv4 address for every name.
bool serveNames(QObject* parent, const NameResolver& addressOf);

using HttpHandler = std::function<HttpAnswer(const QByteArray& verb, const QUrl& url, const QJsonObject& body)>;
/// It also answers each gRPC call, with an empty message.
bool serveHttp(QObject* parent, quint16 port, const HttpHandler& handler);

} // namespace tidewatch::sandbox
