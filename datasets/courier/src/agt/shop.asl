+!ship(Parcel)
  <- weigh(Parcel, Kilos);
     .send(rider, achieve, quote(Parcel, Kilos)).

+price(Parcel, Euros)[source(Courier)]
  <- .send(Courier, achieve, collect(Parcel)).

+too_heavy(Parcel)
  <- .print("Keeping ", Parcel).
