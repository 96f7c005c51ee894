#pragma once

#include <string>
#include <vector>

#include "winnow/base/descriptor.h"
#include "winnow/base/status.h"
#include "winnow/config/settings.h"
#include "winnow/engine/link.h"

namespace winnow {

// Listening sockets. A failure's message names the address and the cause.
Result<std::vector<Descriptor>> listen_on_tcp(const ListenSettings& settings);
Result<Descriptor> listen_on_unix_socket(const ListenSettings& settings);

// It prefers IPv4.
Result<std::string> numeric_address_of(const std::string& name);
Result<Descriptor> start_connecting(const Address& destination, int keepalive_seconds);

// Of a TCP socket.
Peer describe_peer(int socket);
// Sets the options of a socket that was just accepted, and says who is behind it.
Peer prepare_connection(const Descriptor& socket, int keepalive_seconds);

}  // namespace winnow
