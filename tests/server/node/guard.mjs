// Ends the process if it tries to connect to anything but 127.0.0.1.
import net from "node:net";

const connect = net.Socket.prototype.connect;

net.Socket.prototype.connect = function (...given) {
  const [options] = given.flat();
  if (options.host !== "127.0.0.1") {
    console.error(`tests may not reach ${options.host}`);
    process.exit(1);
  }
  return connect.apply(this, given);
};
