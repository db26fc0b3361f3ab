import { defineMessages } from "../../base/messages.ts";

export const say = defineMessages("mail", {
  title: "Your mail",
  askToMail: "I would like to send this mail. I am asking because it goes out in your name, and cannot be taken back.",
  setupSteps:
    "Make an app password in your mail account's security settings. Gmail, iCloud and Fastmail have them; Outlook does not.",
  askAddress: "Your mail address",
  askPassword: "Its app password",
  askImap: "IMAP server (host or host:port)",
  askSmtp: "SMTP server (host or host:port)",
  askUser: "Login name",
  readable: "The inbox of {address} can be read.",
  canSend: "The SMTP server accepts the login.",
  missing: ["mail.{key} is not set.", "Run `limpet setup`."],
  badServer: "mail.{protocol} must be a host or host:port, such as {protocol}.example.com.",
  badLogin: ["The {protocol} server does not accept the login.", "Run `limpet setup` and give it a new app password."],
  overdue: "The {protocol} server did not finish within {seconds} seconds.",
  networkFix: "Check mail.{protocol}, its port, and the network.",

  // In the question before sending.
  lineHeader: "{label}: {value}",
  lineFile: "File: {name}, {bytes} bytes, {digest}",
});
